package policy

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// Freeze is a stop for all agents, or for all of one space. The zero value is no freeze.
type Freeze struct {
	Stop
	Space string
}

// On reports whether agents are frozen.
func (f Freeze) On() bool { return f.Event != 0 }

// Or gives the freeze if it is on, and otherwise a space's own.
func (f Freeze) Or(s *Space) Freeze {
	if f.On() {
		return f
	}
	return s.Freeze
}

// Binds reports whether a principal is frozen: everyone but people during the freeze, and a member during its space's.
func (f Freeze) Binds(l Lineage) bool { return !l.Human() && f.Or(&l[0].Space).On() }

// Check denies those whom a freeze binds.
func (f Freeze) Check(a Actor) error {
	if !f.Binds(a.Lineage) {
		return nil
	}
	return f.Or(&a.Lineage[0].Space).Refusal()
}

// Refusal is what an agent is told during a freeze, and nil otherwise.
func (f Freeze) Refusal() error {
	if !f.On() {
		return nil
	}
	who, ends := "all agents", "an operator"
	if f.Space != "" {
		who, ends = "all agents of "+f.Space, "a person"
	}
	return f.refuse(api.CodeFrozen, who+" are frozen").
		WithHint("Stop work until %s ends the freeze. You can still read, release your leases, report and ask.", ends)
}

// Shown gives the freeze as it is sent.
func (f Freeze) Shown() api.Freeze {
	if !f.On() {
		return api.Freeze{}
	}
	return api.Freeze{Frozen: true, Space: f.Space, By: f.By, Reason: f.Reason, Since: f.At}
}

// MayFreezeAll says whether a may freeze all agents, or end that freeze. A steward is advised to do the same to its space.
func MayFreezeAll(a Actor, same func(space string) api.Step) error {
	own := a.Stewarded()
	if a.Operator() || len(own) == 0 {
		return a.NeedOperator()
	}
	e := api.Errorf(api.CodeMissingScope, "the freeze of all agents is for operators, and %s is a steward of %s", a.Name(), someOf(own))
	return next.Hint(e, same(own[0]), "Name the space, as in")
}

// MayEnd says whether a may end a space's freeze. A steward does not undo an operator's.
func (f Freeze) MayEnd(a Actor) error { return f.mayUndo(a, "the space "+f.Space+" was frozen") }

// Again gives the freeze once it has been made again. That never lowers the rank that it takes to end.
func (f Freeze) Again(stop Stop) Freeze {
	if stop.Rank >= f.Rank {
		f.Stop = stop
	}
	return f
}
