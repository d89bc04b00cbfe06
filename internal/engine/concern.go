package engine

import (
	"slices"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// fileConcerns files an event under each principal and resource that it concerns. The log is
// indexed by actor and by target already, so talk and most leases add no row.
func (w *Writer) fileConcerns(id int64, actor string, e Entry) error {
	if _, denied := e.Event.(*event.Denied); denied { // its target may be in a space that its readers must not learn of
		return nil
	}
	var subjects []event.Target
	for _, thing := range append(event.Concerns(e.Event), e.Target) {
		if kind, _ := thing.Split(); kind == event.OnPrincipal || kind == event.OnResource {
			subjects = append(subjects, thing)
			continue
		}
		owner, resources, err := w.Tx.Whose(thing)
		if err != nil {
			return err
		}
		subjects = append(append(subjects, event.OnPrincipal.Named(owner)), event.Resources(resources)...)
	}
	slices.Sort(subjects)
	for _, subject := range slices.Compact(subjects) {
		kind, name := subject.Split()
		if name == "" || subject == e.Target || kind == event.OnPrincipal && (name == actor || name == policy.SystemName) {
			continue
		}
		if err := w.Tx.AddConcern(subject, id); err != nil {
			return err
		}
	}
	return nil
}
