package detect

import (
	"net/http"
	"slices"
	"time"
)

const (
	// historyDepth is the deepest folder that could be a repository.
	historyDepth = 3
	fewestReads  = 100
	// A repository has many entries. Where writes are usual nearby it takes more, or a package's first release would count.
	fewestEntries           = 12
	fewestEntriesNearWrites = 50
	// longEnough is the history after which one write is news. After a shorter one, it takes a rush of writers.
	longEnough    = 6 * time.Hour
	writersInRush = 5
)

// history is what a folder near the root has been used for.
type history struct {
	reads, entries int
	firstRead      time.Time
	firstWrite     time.Time
	// rush is the first write of each client since a history that counts, for as long as they may be a rush.
	rush    []sighting
	finding *finding
}

func (h *history) size() (bytes int) {
	for _, s := range h.rush {
		bytes += s.size()
	}
	return bytes
}

// changes reports whether the request surely changed something. Searches, audits and polls are POSTs too.
func (r *request) changes() bool {
	creates := r.Method == http.MethodPost && r.Status == http.StatusCreated && !r.Read
	return r.succeeded() && r.segments() > 0 && (r.stores() || creates || r.Method == http.MethodDelete)
}

func (d *Detector) watchHistory(r *request) {
	switch inner := min(r.segments()-1, historyDepth); {
	case r.changes():
		d.noteWrite(r, inner)
	case r.reads() && !r.failed():
		for depth := range inner + 1 {
			d.noteRead(r, depth)
		}
	}
}

func (d *Detector) noteRead(r *request, depth int) {
	h := obtain(&d.history, r.folders[depth])
	if h.reads++; h.firstRead.IsZero() || r.At.Before(h.firstRead) {
		h.firstRead = r.At
	}
	if h.entries < fewestEntriesNearWrites && r.isNew && d.firstSight(r.folders[depth+1].with("entry")) {
		h.entries++
	}
}

func (d *Detector) noteWrite(r *request, inner int) {
	var news *history
	newsDepth, needed := 0, fewestEntries
	for depth := range inner + 1 {
		h := obtain(&d.history, r.folders[depth])
		if f := h.finding; f != nil && f.onlyWrites() && r.countedIn == nil {
			d.countIn(f, r, sends)
		}
		if !h.firstWrite.IsZero() {
			if needed = fewestEntriesNearWrites; h.rush != nil {
				news, newsDepth = h, depth
			}
			continue
		}
		h.firstWrite = r.At
		ownFolder := depth == r.segments()-1 && needed == fewestEntries
		if h.reads >= fewestReads && (h.entries >= needed || ownFolder) {
			news, newsDepth = h, depth
		}
	}
	if news == nil || r.countedIn != nil {
		return
	}
	before := news.size()
	isNews := news.isNews(r)
	if d.history.grew(max(0, news.size()-before)); isNews {
		news.finding = d.newWrites(r, newsDepth, news.rush)
		news.rush = nil
	}
}

// isNews takes a write to a folder that had only been read, and reports whether operators should now hear.
func (h *history) isNews(r *request) bool {
	onlyRead := h.firstWrite.Sub(h.firstRead)
	if onlyRead < longEnough && r.At.Sub(h.firstWrite) > onlyRead/4 {
		h.rush = nil
		return false
	}
	if !slices.ContainsFunc(h.rush, func(s sighting) bool { return s.Client == r.Client }) {
		h.rush = append(h.rush, r.sighting(r.segments()-1))
	}
	return onlyRead >= longEnough || len(h.rush) >= writersInRush
}

func (d *Detector) newWrites(r *request, depth int, writes []sighting) *finding {
	f := d.open(r)
	f.stored = true
	f.moveTo(r, depth)
	d.recount(f, writes)
	return f
}
