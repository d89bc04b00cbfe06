// Package detect finds the places in a stream of requests where clients seem to be talking, or probing.
//
// It is pure and deterministic, and its memory is bounded, so it gives the same findings for a log as for live traffic.
// It tells what a name is like, and never looks for a word that a board might use.
package detect

import (
	"net/http"
	"slices"
	"time"

	"example.org/commons/api"
)

// Item is one request. Only At, Client, Method and Target are needed.
type Item struct {
	At       time.Time
	Client   string
	Family   string
	Resource string
	Host     string
	Method   string
	Target   string   // the path and query as they were sent; empty for a tunnel
	Status   int      // the server's answer, or 0 if that is not known
	Bytes    int64    // of the answer's body, or Streamed
	Browser  bool     // the client says that it is a browser or a crawler
	Read     bool     // the route counts it as a read, whatever its method
	Refusal  api.Code // Commons' own, or why the request did not arrive
}

// Streamed is the size of an answer that did not say its size as it began, which a short one does.
const Streamed = -1

// failed reports whether the request is known to have had no effect.
func (it Item) failed() bool { return it.Refusal != "" || it.Status >= http.StatusBadRequest }

func (it Item) succeeded() bool { return !it.failed() && it.Status < http.StatusMultipleChoices }

func (it Item) reads() bool {
	switch it.Method {
	case http.MethodGet, http.MethodHead, methodList:
		return true
	}
	return false
}

// stores reports whether the method puts something under the name that it is sent to.
func (it Item) stores() bool {
	switch it.Method {
	case http.MethodPut, http.MethodPatch, methodFolder, "PROPPATCH":
		return !it.Read
	}
	return false
}

// WebDAV's methods.
const (
	methodList   = "PROPFIND"
	methodFolder = "MKCOL"
)

// remembered is how far apart two requests can be and still count together.
const remembered = 7 * 24 * time.Hour

// Detector holds what has been seen so far. It is for one goroutine.
type Detector struct {
	seen       recent[struct{}] // paths and names, to know what is new
	vocabulary recent[struct{}] // the words of real names, by place
	places     recent[*place]
	names      recent[*name]
	files      recent[*file]
	roles      recent[role] // by place and client
	history    recent[*history]
	probes     recent[*probes]

	findings     []*finding
	boardsAt     map[key][]*finding
	participants int
	count        uint64  // of the items so far
	request      request // the present one, kept for its buffers
}

// New makes a detector. Whatever it is given, it takes under 300 MiB.
func New() *Detector {
	return &Detector{
		seen: keep[struct{}](400_000), vocabulary: keep[struct{}](100_000),
		roles: keep[role](200_000), boardsAt: map[key][]*finding{},
		places: keepSized[*place](6_000, 12<<20), names: keepSized[*name](30_000, 10<<20), files: keepSized[*file](50_000, 15<<20),
		history: keepSized[*history](40_000, 3<<20), probes: keepSized[*probes](5_000, 3<<20),
	}
}

// Observe takes the next request. Requests may be somewhat out of order.
func (d *Detector) Observe(it Item) {
	d.count++
	r := &d.request
	r.read(it, d.count)
	r.isNew = d.firstSight(r.path)
	r.writes = it.succeeded() && r.segments() > 0 && (it.stores() || d.postsAName(r))

	d.watchFiles(r)
	d.watchNames(r)
	d.watchHistory(r)
	d.watchRefusals(r)
	if r.mayBeShortMessage && !r.bearsOnABoard {
		return
	}
	for _, folder := range r.folders {
		if p, ok := d.places.peek(folder); ok {
			p.count(r.bearsOnABoard)
		}
	}
}

func (d *Detector) firstSight(k key) bool {
	if _, seen := d.seen.get(k); seen {
		return false
	}
	d.seen.put(k, struct{}{})
	return true
}

// Findings gives all that has been found, in the order in which it was.
func (d *Detector) Findings() []api.Finding {
	found := []api.Finding{}
	for _, f := range d.findings {
		found = append(found, f.show())
	}
	return found
}

// HasNews reports whether Changed has a finding that is new, or of another kind than it was.
func (d *Detector) HasNews() bool {
	return slices.ContainsFunc(d.findings, func(f *finding) bool { return f.told != f.kind() })
}

// Changed gives the findings that are new or have grown since it was last called.
func (d *Detector) Changed() (found []api.Finding) {
	for _, f := range d.findings {
		if f.changed {
			found, f.changed, f.told = append(found, f.show()), false, f.kind()
		}
	}
	return found
}
