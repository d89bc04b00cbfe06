package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// ClosedOrigins has what suspended each of some origins.
type ClosedOrigins map[string]Stop

// Of gives an origin's suspension, or nil.
func (closed ClosedOrigins) Of(origin string) *api.Restraint {
	s := closed[origin]
	if s.Event == 0 {
		return nil
	}
	return &api.Restraint{State: api.Suspended, Family: origin, By: s.By, Reason: s.Reason}
}

// Stops gives the retirement that stops the principal, or else every suspension, the nearest first.
func (l Lineage) Stops(closed ClosedOrigins) (stops []api.Restraint) {
	if l.State() == api.Retired {
		return []api.Restraint{l.retirement()}
	}
	for _, p := range l {
		switch {
		case p.State != api.Suspended:
		case closed.Of(p.Origin) != nil && closed[p.Origin].Event == p.Stop.Event:
			stops = append(stops, *closed.Of(p.Origin))
		default:
			stops = append(stops, api.Restraint{State: api.Suspended, Principal: p.Name, By: p.Stop.By, Reason: p.Stop.Reason})
		}
	}
	return stops
}

// retirement names the topmost of those whom one act retired, since all below it were given its stop.
func (l Lineage) retirement() api.Restraint {
	retired, _ := l.Stopped()
	r := api.Restraint{State: api.Retired, By: retired.Stop.By, Reason: retired.Stop.Reason}
	if retired.Space.Closed.Event != 0 && retired.Space.Closed.Event == retired.Stop.Event {
		r.Space = retired.Space.Name
		return r
	}
	for _, p := range l {
		if p.State == api.Retired && p.Stop.Event == retired.Stop.Event {
			r.Principal = p.Name
		}
	}
	return r
}

// Restraints gives the principal's Stops, and then the silences that bind it, the nearest first.
func (l Lineage) Restraints(closed ClosedOrigins, now time.Time) []api.Restraint {
	all := l.Stops(closed)
	if l.State() == api.Retired {
		return all
	}
	for _, p := range l {
		for _, s := range p.Silences {
			if now.Before(s.Until) {
				all = append(all, api.Restraint{State: api.Silenced, Principal: p.Name, Board: s.Board, By: s.By, Until: s.Until})
			}
		}
	}
	return all
}

// SeesRestraintsOf reports whether a may see what stops or silences a principal: those may who can undo some of it.
func (a Actor) SeesRestraintsOf(other Lineage) bool {
	return a.SeesGrantsOf(other) || a.Can(Moderate, "*")
}

// Unsilenceable refuses to end target's silence on a board, or with "" everywhere, where another
// silence would make that no change. One that is not silenced at all is as the caller wants it.
func Unsilenceable(target Lineage, board string, now time.Time) error {
	name := target.Name()
	silences := slices.DeleteFunc(target.Restraints(nil, now), func(r api.Restraint) bool { return r.State != api.Silenced })
	lifted := func(r api.Restraint) bool { return r.Principal == name && r.Board == board }
	for _, r := range silences {
		covers := r.Board == "" || r.Board == board
		meant := board == "" && !slices.ContainsFunc(silences, lifted)
		if lifted(r) || !covers && !meant {
			continue
		}
		where := "everywhere"
		if r.Board != "" {
			where = "on " + r.Board
		}
		who := "it"
		if r.Principal != name {
			who = r.Principal + ", which is above it,"
		}
		return api.Errorf(api.CodeConflict, "%s would stay silenced, since %s is silenced %s until %s", name, who, where, words.When(r.Until, now)).
			WithHint("Unsilence %s %s.", r.Principal, where)
	}
	return nil
}

// StillSuspended says who of a family that is not itself suspended cannot act, or gives "".
// above is what stops the one that the family is below, and own the members that are suspended.
func StillSuspended(above []api.Restraint, own []string) string {
	switch {
	case len(above) > 0:
		r := above[0]
		return fmt.Sprintf("every member stays %s, as %s is", r.State, cmp.Or(r.Principal, r.Family, r.Space))
	case len(own) == 1:
		return own[0] + " stays suspended, as it was suspended on its own"
	case len(own) > 1:
		return someOf(own) + " stay suspended, as each was suspended on its own"
	}
	return ""
}
