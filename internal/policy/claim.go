package policy

import (
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
)

const (
	// claimIdle is how long a claim outlasts its holder's last call.
	claimIdle = 30 * time.Minute
	// claimSlack keeps an active holder from causing a write at every call.
	claimSlack = 5 * time.Minute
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
	m = api.Match{Commands: clean(m.Commands), Tools: clean(m.Tools), Repo: strings.TrimSpace(m.Repo), Paths: paths}
	if m.Repo == "" && len(paths) > 0 {
		return m, api.Invalid("match.paths", "needs match.repo, the repository that they are in")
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

// ClaimFile gives the lease under which a may edit a file: one that it has, or
// in lease mode a new one, which has no id. In open mode there may be none.
func ClaimFile(a Actor, freeze Freeze, state ResourceState, file string) (l Lease, fresh bool, err error) {
	l, err = Gate(a, freeze, &state, Act{Resource: state.Name, Paths: Paths{file}})
	if code := api.CodeOf(err); state.Mode != api.ModeLease || code != api.CodeNoLease && code != api.CodeLeased {
		return l, false, err
	}
	l, err = NewLease(Coverage{Holder: a.Name(), Resources: []string{state.Name}, Paths: Paths{file}}, []ResourceState{state}, nil, claimIdle, a.Now)
	if e, ok := errors.AsType[*api.Error](err); ok && e.Code == api.CodeLeased && e.By != a.Name() {
		err = e.WithHint("Work on another file, or ask for this one with: commons dm %s MESSAGE", e.By)
	}
	l.Claimed = true
	return l, err == nil, GateRefusal(err)
}

// KeptAlive gives a claim extended for its holder's last call, and whether that is worth storing.
func (l Lease) KeptAlive(seen, now time.Time) (Lease, bool) {
	before := l.ExpiresAt
	l.ExpiresAt = earlier(l.Deadline, seen.Add(claimIdle))
	worth := l.ExpiresAt.Sub(before) >= claimSlack || l.ExpiresAt.After(before) && before.Sub(now) < claimSlack
	return l, l.Claimed && l.EndedAt.IsZero() && now.Before(before) && worth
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
