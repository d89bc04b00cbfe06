package policy

import (
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// LeasesToMove gives those of a principal's leases that lie within the named files or folders, each of which must have one.
// A lease for a proposal, or on a whole resource, stays with its holder.
func LeasesToMove(own []Lease, named []string, now time.Time) ([]Lease, error) {
	own = slices.DeleteFunc(slices.Clone(own), func(l Lease) bool { return !l.Live(now) || l.Proposal != 0 || len(l.Paths) == 0 })
	named = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return strings.TrimSpace(name) == "" })
	var all Paths
	for _, name := range named {
		path, err := ParseFiles("paths", []string{name})
		if err != nil {
			return nil, err
		}
		if len(path) == 0 {
			return own, nil
		}
		all = append(all, path...)
	}
	moving := slices.DeleteFunc(own, func(l Lease) bool { return len(all) == 0 || !all.Cover(l.Paths) })
	for _, path := range all {
		if !slices.ContainsFunc(moving, func(l Lease) bool { return l.Paths.Overlap(Paths{path}) }) {
			e := api.Errorf(api.CodeConflict, "you have no claim that lies within %s", words.Quote(path))
			e.Field = "paths"
			return nil, e.WithHint("Nothing was handed over. Name files as status lists them under your leases, or leave that one out.")
		}
	}
	return moving, nil
}

// Moved gives the lease that takes the place of a's when it is handed to another.
// It keeps the deadline, so that two cannot keep a file from the queue by passing it back and forth.
func (l Lease) Moved(a, to Actor, state ResourceState) (Lease, error) {
	if err := MayLease(a, l.Coverage); err != nil {
		return l, err
	}
	if !to.Can(Use, state.Name) {
		e := api.Errorf(api.CodeConflict, "%s may not use %s, so it cannot have your claims there", to.Name(), state.Name)
		return l, e.WithHint("Nothing was handed over. Leave out paths, or hand the task to another.")
	}
	if err := state.InService(); err != nil {
		return l, err
	}
	if err := state.held(a.Now); err != nil {
		return l, err
	}
	l.ID, l.Holder, l.WantedBy = 0, to.Name(), nil
	l.ExpiresAt = later(l.ExpiresAt, earlier(l.Deadline, a.Now.Add(l.TTL)))
	return l, nil
}
