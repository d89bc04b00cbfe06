package policy

import (
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

const (
	// claimIdle is how long a claim outlasts its holder's last call.
	claimIdle = 30 * time.Minute
	// claimSlack keeps an active holder from causing a write at every call.
	claimSlack = 5 * time.Minute
	// mostWanting bounds the notices that one lease can bring its holder.
	mostWanting = 8
)

// ParseMatch cleans what a resource matches.
func ParseMatch(m api.Match) (api.Match, error) {
	clean := func(in []string) (out []string) {
		for _, s := range in {
			if s = strings.TrimSpace(s); s != "" && !slices.Contains(out, s) {
				out = append(out, s)
			}
		}
		return out
	}
	paths, err := ParsePaths("match.paths", m.Paths)
	m = api.Match{Commands: clean(m.Commands), Except: clean(m.Except), Tools: clean(m.Tools), Repo: strings.TrimSpace(m.Repo), Paths: paths}
	if m.Repo == "" && len(paths) > 0 {
		return m, api.Invalid("match.paths", "needs the repository that they are in")
	}
	return m, err
}

// Matches reports whether hooks have anything to look for.
func (r Resource) Matches() bool {
	return len(r.Match.Commands)+len(r.Match.Tools)+len(r.Match.Repo) > 0
}

// ParseFiles cleans the names of actual files, in which no character is a pattern.
func ParseFiles(field string, in []string) (Paths, error) {
	var out Paths
	for _, name := range in {
		p, err := cleanPath(field, name)
		if err != nil {
			return nil, err
		}
		if p != "." {
			out = append(out, p)
		}
	}
	slices.Sort(out)
	return slices.Compact(out), nil
}

// ClaimFiles gives the leases under which a may edit some files: those that it
// has, and in lease mode new ones, which have no id. In open mode there may be none.
func ClaimFiles(a Actor, freeze Freeze, state ResourceState, files Paths) (leases []Lease, err error) {
	state.Leases = slices.Clip(state.Leases)
	seen := map[leaseKey]bool{}
	for _, file := range files {
		l, err := claimFile(a, freeze, state.Around(file), file)
		if err != nil {
			return nil, err
		}
		if l.Holder == "" || seen[leaseOf(l)] {
			continue
		}
		seen[leaseOf(l)] = true
		leases = append(leases, l)
		if l.ID == 0 {
			state.Leases = append(state.Leases, l)
		}
	}
	return leases, nil
}

// leaseKey tells leases apart, also new claims, which have one path and no id.
type leaseKey struct {
	id   int64
	path string
}

func leaseOf(l Lease) leaseKey {
	if l.ID == 0 {
		return leaseKey{path: l.Paths[0]}
	}
	return leaseKey{id: l.ID}
}

// Around leaves out the leases that say nothing about a file.
func (s ResourceState) Around(file string) ResourceState {
	all, paths := s.Leases, Paths{file}
	s.Leases = nil
	for i := range all {
		if all[i].Proposal != 0 || all[i].Paths.Overlap(paths) {
			s.Leases = append(s.Leases, all[i])
		}
	}
	return s
}

// Unleased gives the files that none of a's own leases lets it edit.
func (s ResourceState) Unleased(a Actor, files Paths) Paths {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		act := Act{Paths: Paths{file}}
		return slices.ContainsFunc(s.Around(file).Leases, func(l Lease) bool { return s.serves(l, a, act) })
	})
}

func claimFile(a Actor, freeze Freeze, state ResourceState, file string) (Lease, error) {
	l, err := Gate(a, freeze, &state, Act{Resource: state.Name, Paths: Paths{file}})
	if code := api.CodeOf(err); state.Mode != api.ModeLease || code != api.CodeNoLease && code != api.CodeLeased {
		return l, err
	}
	wanted := Coverage{Holder: a.Name(), Resources: []string{state.Name}, Paths: Paths{file}}
	l, err = NewLease(wanted, []ResourceState{state}, nil, claimIdle, a.Now)
	if e, ok := errors.AsType[*api.Error](err); ok && e.Code == api.CodeLeased && e.By != a.Name() {
		err = next.Hint(e, next.Message(e.By), "Work on another file, or ask for this one with")
		if e.By == Stranger {
			err = e.WithHint("Work on another file, and try this one again later.")
		}
	}
	l.Claimed = true
	return l, GateRefusal(err)
}

// WantIsNews reports whether the holder is yet to be told that a waits for what the lease covers.
func (l Lease) WantIsNews(a Actor) bool {
	return l.Holder != a.Name() && l.Proposal == 0 && len(l.WantedBy) < mostWanting && !slices.Contains(l.WantedBy, a.Name())
}

// KeptAlive gives a claim extended for its holder's last call, and whether that is worth storing.
func (l Lease) KeptAlive(seen, now time.Time) (Lease, bool) {
	before := l.ExpiresAt
	l.ExpiresAt = earlier(l.Deadline, seen.Add(claimIdle))
	return l, l.Claimed && l.EndedAt.IsZero() && worthExtending(before, l.ExpiresAt, now)
}

// worthExtending reports whether an end that is still ahead should be stored anew: it moves far, or is near.
func worthExtending(from, to, now time.Time) bool {
	return now.Before(from) && (to.Sub(from) >= claimSlack || to.After(from) && from.Sub(now) < claimSlack)
}

// LeasedByOthers gives the live lease of another principal that covers a file, if there is one.
func (s ResourceState) LeasedByOthers(a Actor, file string) (Lease, bool) {
	covers := func(l Lease) bool { return l.Live(a.Now) && l.Paths.Overlap(Paths{file}) }
	if slices.ContainsFunc(s.Leases, func(l Lease) bool { return covers(l) && l.Holder == a.Name() }) {
		return Lease{}, false // it shares the file
	}
	if i := slices.IndexFunc(s.Leases, covers); i >= 0 {
		return s.Leases[i], true
	}
	return Lease{}, false
}

// ReleasedBy reports whether a request to give up the claims on some paths, or with none on all, ends the lease.
func (l Lease) ReleasedBy(paths Paths, now time.Time) bool {
	return l.Claimed && l.Live(now) && paths.Cover(l.Paths)
}

// BindsHooks reports whether a's hooks must ask the gate about what r matches.
func (r Resource) BindsHooks(a Actor) bool { return r.Matches() && !r.Archived && r.Visible(a) }
