package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// Filters gives every filter, oldest first.
func (tx *Tx) Filters() ([]policy.Filter, error) {
	return cached(tx, factName{kind: "filters"}, func() ([]policy.Filter, error) {
		found, err := all(tx, reads(filters, texts), func(f *policy.Filter) []any { return []any{&f.ID, &f.Effect, &f.Pattern, &f.Reason} },
			"SELECT id, effect, "+text("filters.id", event.TextPattern)+", "+text("filters.id", event.TextBody)+" FROM filters ORDER BY id")
		if err != nil {
			return nil, err
		}
		for i, f := range found {
			if f.Pattern == "" {
				continue
			}
			if found[i].Compiled, err = policy.CompileFilter(f.Pattern); err != nil {
				return nil, err
			}
		}
		return found, nil
	})
}

// AddFilter stores a filter.
func (tx *Tx) AddFilter(id int64, effect api.FilterEffect) error {
	return tx.exec(writes(filters), `INSERT INTO filters (id, effect) VALUES (?, ?)`, id, effect)
}

// DropFilter removes a filter, and its run.
func (tx *Tx) DropFilter(id int64) error {
	if err := tx.exec(writes(filterRuns), `DELETE FROM filter_runs WHERE id = ?`, id); err != nil {
		return err
	}
	return tx.exec(writes(filters), `DELETE FROM filters WHERE id = ?`, id)
}

// FilterRun is a filter's latest run over past posts.
type FilterRun struct {
	Filter int64
	Before int64 // the posts that are still to check have lower ids
	api.FilterRun
}

const filterRunColumns = "id, before_id, checked, matched, queued, unqueued, done"

func filterRunFields(r *FilterRun) []any {
	return []any{&r.Filter, &r.Before, &r.Checked, &r.Matched, &r.Queued, &r.Left, &r.Done}
}

// PutFilterRun stores a run, or how far it has got.
func (tx *Tx) PutFilterRun(r FilterRun) error {
	return tx.exec(writes(filterRuns), upsert("filter_runs", filterRunColumns), filterRunFields(&r)...)
}

// FilterRuns gives every filter's run.
func (tx *Tx) FilterRuns() ([]FilterRun, error) {
	return all(tx, reads(filterRuns), filterRunFields, "SELECT "+filterRunColumns+" FROM filter_runs ORDER BY id")
}
