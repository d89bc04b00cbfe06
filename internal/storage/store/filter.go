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

// DropFilter removes a filter.
func (tx *Tx) DropFilter(id int64) error {
	return tx.exec(writes(filters), `DELETE FROM filters WHERE id = ?`, id)
}
