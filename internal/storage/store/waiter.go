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
	return all(tx, waiterFields, selectWaiter+" WHERE "+onResource+" ORDER BY id", resource, ofWaiter, micros(now))
}

// Waiters gives every place in every queue, kept or not.
func (tx *Tx) Waiters() ([]policy.Waiter, error) {
	return all(tx, waiterFields, selectWaiter)
}

// PutWaiter stores a place in the queue.
func (tx *Tx) PutWaiter(w policy.Waiter) error {
	if err := tx.exec(putWaiter, waiterFields(&w)...); err != nil {
		return err
	}
	return tx.putOnResources(w.Resources, ofWaiter, w.ID, micros(w.Until))
}

// DropWaiter gives up a place in the queue.
func (tx *Tx) DropWaiter(w policy.Waiter) error {
	err := tx.exec(`DELETE FROM waiters WHERE id = ?`, w.ID)
	for _, name := range w.Resources {
		if err == nil {
			err = tx.exec(`DELETE FROM on_resource WHERE resource = ? AND kind = ? AND id = ?`, name, ofWaiter, w.ID)
		}
	}
	return err
}
