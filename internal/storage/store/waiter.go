package store

import (
	"cmp"
	"time"

	"example.org/commons/internal/policy"
)

const (
	waiterColumns = "id, until, " + coverageColumns
	selectWaiter  = "SELECT " + waiterColumns + " FROM waiters"
)

var putWaiter = upsert("waiters", waiterColumns)

func waiterFields(w *policy.Waiter) []any {
	return append([]any{&w.ID, at(&w.Until)}, coverageFields(&w.Coverage)...)
}

// Queue gives the places for a resource, kept or not, in order. It stops at the place last, unless that is 0.
func (tx *Tx) Queue(resource string, last int64, w Window) ([]policy.Waiter, error) {
	return all(tx, reads(waiters, othersOn), waiterFields,
		selectWaiter+" WHERE id IN (SELECT id FROM on_resource WHERE resource = ? AND kind = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?) ORDER BY id",
		resource, ofWaiter.name, w.From, cmp.Or(last, forever), w.Limit)
}

// PlacesOf gives a principal's places in all queues, kept or not.
func (tx *Tx) PlacesOf(holder string) ([]policy.Waiter, error) {
	return all(tx, reads(waiters), waiterFields, selectWaiter+" WHERE holder = ? ORDER BY id", holder)
}

// LostPlaces gives places that are no longer kept.
func (tx *Tx) LostPlaces(now time.Time, limit int) ([]policy.Waiter, error) {
	return all(tx, reads(waiters), waiterFields, selectWaiter+" WHERE until <= ? ORDER BY until LIMIT ?", micros(now), limit)
}

// Waiters gives every place in every queue, kept or not.
func (tx *Tx) Waiters() ([]policy.Waiter, error) {
	return all(tx, reads(waiters), waiterFields, selectWaiter)
}

// PutWaiter stores a place in the queue.
func (tx *Tx) PutWaiter(w policy.Waiter) error {
	if err := tx.exec(writes(waiters), putWaiter, waiterFields(&w)...); err != nil {
		return err
	}
	return tx.putOnResources(w.Resources, ofWaiter, w.ID, micros(w.Until))
}

// DropWaiter gives up a place in the queue.
func (tx *Tx) DropWaiter(w policy.Waiter) error {
	if err := tx.exec(writes(waiters), `DELETE FROM waiters WHERE id = ?`, w.ID); err != nil {
		return err
	}
	return tx.dropOnResources(w.Resources, ofWaiter, w.ID)
}
