package detect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
)

const (
	// mostFindings is how many are kept. Beyond it, the one that has been quiet for longest makes room.
	mostFindings = 500
	// mostParticipants is over all findings. Beyond it, a count of clients stops growing.
	mostParticipants = 200_000
	// SamplesAtEachEnd is how many of the first requests are kept, and how many of the latest.
	SamplesAtEachEnd = 50
)

// sighting is a request that is kept in case it turns out to be evidence. It shares no memory with its item.
type sighting struct {
	api.Sample
	family  string
	order   uint64
	folders []key // down to the one that it is in
	folder  bool  // it made one
}

func (r *request) sample() api.Sample {
	target := r.Target[:min(len(r.Target), longestSample)]
	return api.Sample{At: r.At, Client: strings.Clone(r.Client), What: r.Method + " " + r.Host + target, Status: r.Status}
}

// sighting takes the depth of the folder that the request's name is in.
func (r *request) sighting(inner int) sighting {
	return sighting{Sample: r.sample(), family: strings.Clone(r.Family), order: r.order, folders: slices.Clone(r.folders[:inner+1]), folder: r.makesFolder()}
}

// size is about how many bytes it takes.
func (s sighting) size() int {
	const fields = 160
	return fields + len(s.Client) + len(s.What) + len(s.family) + 8*len(s.folders)
}

func (r *request) makesFolder() bool { return r.Method == methodFolder || r.writes && r.slashed }

func (s sighting) under(folder key, depth int) bool {
	return depth < len(s.folders) && s.folders[depth] == folder
}

// finding is an api.Finding as it grows.
type finding struct {
	resource, host, place, family string
	folder, parent                key
	extent

	probing bool
	wordy   bool
	queries bool
	traded  bool // its writers read each other
	changed bool
	told    api.AlertKind // its kind when Changed last gave it
	dropped bool

	noticed time.Time
	tally
}

// tally is what has been counted toward a finding.
type tally struct {
	last           time.Time
	requests       int
	sent, folders  int
	participants   map[string]*participant
	oldest, latest []api.Sample
	timeline       timeline
}

type participant struct {
	api.Participant
	order int
}

func (f *finding) onlyWrites() bool { return f.stored && !f.wordy && !f.traded }

func (f *finding) kind() api.AlertKind {
	switch {
	case f.probing:
		return api.AlertProbing
	case f.wordy && (!f.traded || f.folders*2 > f.sent): // a folder has nothing but its name
		return api.AlertNamesAsMessages
	case f.traded:
		return api.AlertSharedDrop
	}
	return api.AlertNewWrites
}

func (d *Detector) open(r *request) *finding {
	if len(d.findings) == mostFindings {
		quietest := slices.MinFunc(d.findings, func(a, b *finding) int { return a.last.Compare(b.last) })
		d.findings = slices.DeleteFunc(d.findings, func(f *finding) bool { return f == quietest })
		d.unlist(quietest)
		d.recount(quietest, nil)
		*quietest = finding{dropped: true} // a history or some probes may still point to it
	}
	f := &finding{resource: strings.Clone(r.Resource), host: strings.Clone(r.Host), noticed: r.At}
	d.findings = append(d.findings, f)
	return f
}

func (f *finding) moveTo(r *request, depth int) {
	f.place, f.folder, f.depth, f.parent = r.placeAt(depth), r.folders[depth], depth, 0
	if depth > 0 {
		f.parent = r.folders[depth-1]
	}
}

// part is what a request does in a finding.
type part bool

const (
	sends part = true
	reads part = false
)

// countIn counts a request once, whichever detectors meet it.
func (d *Detector) countIn(f *finding, r *request, does part) {
	if r.countedIn == nil && !f.dropped {
		r.countedIn = f
		d.add(f, r.sighting(0), does)
	}
}

// recount starts a finding's counts again from what led to it.
func (d *Detector) recount(f *finding, evidence []sighting) {
	d.participants -= len(f.participants)
	f.tally = tally{participants: map[string]*participant{}}
	slices.SortFunc(evidence, func(a, b sighting) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.order, b.order)) })
	for _, s := range evidence {
		if d.add(f, s, sends); s.order == d.request.order {
			d.request.countedIn = f
		}
	}
}

func (d *Detector) add(f *finding, s sighting, does part) {
	f.changed, f.requests = true, f.requests+1
	f.timeline.add(s.At, 1)
	if s.At.After(f.last) {
		f.last = s.At
	}
	p := f.participants[s.Client]
	if p == nil {
		p = &participant{api.Participant{Client: s.Client, Family: s.family, FirstAt: s.At}, len(f.participants)}
		if d.participants < mostParticipants || len(f.participants) < fewestProbers {
			f.participants[s.Client] = p
			d.participants++
		}
	}
	if does == reads {
		p.Read++
		return
	}
	if p.Sent, f.sent = p.Sent+1, f.sent+1; s.folder {
		f.folders++
	}
	switch {
	case len(f.oldest) < SamplesAtEachEnd:
		f.oldest = append(f.oldest, s.Sample)
	case len(f.latest) < SamplesAtEachEnd:
		f.latest = append(f.latest, s.Sample)
	default:
		f.latest = append(slices.Delete(f.latest, 0, 1), s.Sample)
	}
}

func (f *finding) show() api.Finding {
	out := api.Finding{
		Kind: f.kind(), Resource: f.resource, Host: f.host, Place: f.place, Family: f.family, Stored: f.stored,
		BeganAt: f.noticed, NoticedAt: f.noticed, LastAt: f.last, Requests: f.requests, Clients: len(f.participants),
		Participants: make([]api.Participant, len(f.participants)), Samples: slices.Concat(f.oldest, f.latest), Timeline: f.timeline.show(),
	}
	if f.queries && f.depth > 0 {
		out.Place = strings.TrimSuffix(f.place, "/")
	}
	for _, p := range f.participants {
		out.Participants[p.order] = p.Participant
	}
	slices.SortStableFunc(out.Samples, func(a, b api.Sample) int { return a.At.Compare(b.At) })
	if len(out.Samples) > 0 {
		out.BeganAt, out.First = out.Samples[0].At, out.Samples[0].Client
	}
	return out
}
