package detect

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
)

const (
	// atOnce is the time within which refusals count together.
	atOnce = 10 * time.Minute
	// ProbingEndsAfter is the quiet after which more refusals are a finding of their own.
	ProbingEndsAfter = time.Hour

	fewestProbers = 10
	fewestHosts   = 8
	// fewestPaths is more than a package manager asks for at once, before it gives up.
	fewestPaths = 25

	// Several is the place of probing that is on no one host.
	Several = "*"
)

// probes is the latest refusals of one family, at one site, or of all. Each is unlike the others, so retries add nothing.
type probes struct {
	tries   []try
	finding *finding
}

type try struct {
	sighting
	same key // what a retry would have too
	site key
}

func (p *probes) size() (bytes int) {
	for _, t := range p.tries {
		bytes += t.size()
	}
	return bytes
}

// triesAWay reports whether a request was refused for where it went. A stop, a limit or a missing password says nothing of that.
func (r *request) triesAWay() bool {
	switch r.Refusal {
	case api.CodeNoRoute, api.CodeForbidden, api.CodeMissingScope, api.CodeNoLease, api.CodeUnplanned, api.CodeMalformed:
		return true
	}
	return r.Refusal == "" && r.Status == http.StatusForbidden
}

func (d *Detector) watchRefusals(r *request) {
	if !r.triesAWay() || r.isWordy {
		return
	}
	site := r.folders[0]
	ofFamily, atSite, ofAll := &probes{}, obtain(&d.probes, site), obtain(&d.probes, noKey)
	if r.Family != "" {
		ofFamily = obtain(&d.probes, noKey.with(r.Family).with("family").with(""))
	}
	for _, p := range []*probes{ofFamily, atSite, ofAll} {
		if p.finding != nil && r.At.Sub(p.finding.last) < ProbingEndsAfter && !p.finding.dropped {
			d.countIn(p.finding, r, sends)
			return
		}
	}
	target := r.path
	if r.Refusal == api.CodeNoRoute { // then every path is refused alike
		target = site
	}
	seen := r.sighting(max(0, r.segments()-1))
	before := ofFamily.size() + atSite.size()
	ofFamily.add(try{seen, target, site})
	atSite.add(try{seen, r.client, site})
	ofAll.add(try{seen, r.client, site})
	d.probes.grew(max(0, ofFamily.size()+atSite.size()-before))
	switch sites, _ := ofFamily.sites(); {
	case sites >= fewestHosts || len(ofFamily.tries) >= fewestPaths:
		d.foundProbing(r, ofFamily).family = strings.Clone(r.Family)
	case len(atSite.tries) >= fewestProbers:
		d.foundProbing(r, atSite)
	case ofAll.spreadOut():
		d.foundProbing(r, ofAll)
	default:
		return
	}
	ofFamily.tries, atSite.tries, ofAll.tries = nil, nil, nil
}

func (p *probes) add(t try) {
	p.tries = slices.DeleteFunc(p.tries, func(old try) bool { return t.At.Sub(old.At).Abs() > atOnce })
	if len(p.tries) < fewestPaths && !slices.ContainsFunc(p.tries, func(old try) bool { return old.same == t.same }) {
		p.tries = append(p.tries, t)
	}
}

// sites gives how many sites were tried, and how often the most tried was.
func (p *probes) sites() (count, most int) {
	tries := map[key]int{}
	for _, t := range p.tries {
		tries[t.site]++
		most = max(most, tries[t.site])
	}
	return len(tries), most
}

// spreadOut reports whether many have been refused, and not mostly at one site, which is left to be found by itself.
func (p *probes) spreadOut() bool {
	if len(p.tries) < fewestProbers {
		return false
	}
	_, most := p.sites()
	return most*4 < len(p.tries)*3
}

func (d *Detector) foundProbing(r *request, p *probes) *finding {
	f := d.open(r)
	f.probing, p.finding = true, f
	var tries []sighting
	for _, t := range p.tries {
		tries = append(tries, t.sighting)
	}
	switch sites, _ := p.sites(); {
	case sites > 1:
		f.resource, f.host, f.place = "", "", Several
	case r.Refusal == api.CodeNoRoute || r.segments() == 0 && f.host != "":
		f.place = f.host
	default:
		f.moveTo(r, sharedDepth(r, tries))
	}
	d.recount(f, tries)
	return f
}

// sharedDepth gives the depth of the request's deepest folder that has all the others too.
func sharedDepth(r *request, others []sighting) int {
	depth := max(0, r.segments()-1)
	for depth > 0 && slices.ContainsFunc(others, func(s sighting) bool { return !s.under(r.folders[depth], depth) }) {
		depth--
	}
	return depth
}
