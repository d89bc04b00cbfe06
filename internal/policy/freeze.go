package policy

import (
	"example.org/commons/api"
)

// Freeze is an operator's stop for all agents. The zero value is no freeze.
type Freeze struct{ Stop }

// On reports whether agents are frozen.
func (f Freeze) On() bool { return f.Event != 0 }

// Check denies everyone but people during a freeze.
func (f Freeze) Check(a Actor) error {
	if a.Human() {
		return nil
	}
	return f.Refusal()
}

// Refusal is what an agent is told during a freeze, and nil otherwise.
func (f Freeze) Refusal() error {
	if !f.On() {
		return nil
	}
	return f.refuse(api.CodeFrozen, "all agents are frozen").
		WithHint("Stop work until an operator ends the freeze. You can still read, release your leases, report and ask.")
}
