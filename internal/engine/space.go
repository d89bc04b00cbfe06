package engine

import (
	"strconv"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// lookAt narrows the caller to what one space holds.
func (v *View) lookAt(space string) (err error) {
	if space, err = policy.ParseSpaceName("space", space); err != nil {
		return err
	}
	v.Actor, err = v.Actor.LookingAt(space)
	return err
}

// Stewards gives the people who have been made stewards of a space, the oldest first.
func (v *View) Stewards(space string) ([]string, error) {
	if space == "" {
		return nil, nil
	}
	humans, err := v.Tx.Humans()
	return policy.StewardsOf(space, humans, v.Now), err
}

// FirstInCharge gives who hears first of what happens in a space: its stewards or, where there are none, the operators.
func (v *View) FirstInCharge(space string) ([]string, error) {
	stewards, err := v.Stewards(space)
	if err != nil || len(stewards) > 0 {
		return stewards, err
	}
	return v.OperatorNames()
}

// spaceOf gives the space that an event belongs to: the one that it says, or else its actor's, or else its target's.
func (w *Writer) spaceOf(actor string, e Entry) (string, error) {
	spaces, err := w.Tx.SpaceNames()
	if err != nil || len(spaces) == 0 || e.Space != "" {
		return e.Space, err
	}
	if space := spaces.Of(actor); space != "" {
		return space, nil
	}
	kind, name := e.Target.Split()
	id, notAnID := strconv.ParseInt(name, 10, 64)
	_, isPost := e.Event.(event.Post)
	_, isEdit := e.Event.(*event.PostEdited)
	switch {
	case kind == event.OnSpace && spaces[name]:
		return name, nil
	case notAnID != nil || kind.HasNames():
		return spaces.Of(name), nil //nolint:nilerr // a target that is no number is a name
	case isPost && kind == event.OnThread, isEdit: // it would have said
		return "", nil
	}
	return w.Tx.SpaceOfEvent(id) // a thing's id is that of the event that made it
}

// SpaceTopic is woken when a space is frozen, changed or closed.
func SpaceTopic(space string) string { return StandingTopic(space + ".") }
