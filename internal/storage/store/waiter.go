package store

import (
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

// Queue gives those who wait for a resource, in order.
func (tx *Tx) Queue(resource string, now time.Time) ([]policy.Waiter, error) {
	return all(tx, reads(waiters, othersOn), waiterFields, selectWaiter+" WHERE "+onResource+" ORDER BY id", resource, ofWaiter.name, micros(now))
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
