package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// TextPattern is the text of a filter's event that holds its pattern.
const TextPattern = "pattern"

// Filters gives every filter, oldest first.
func (tx *Tx) Filters() ([]policy.Filter, error) {
	return cached(tx, access, cacheKey{kind: "filters"}, func() ([]policy.Filter, error) {
		filters, err := all(tx, func(f *policy.Filter) []any { return []any{&f.ID, &f.Effect, &f.Pattern, &f.Reason} },
			"SELECT id, effect, "+text("filters.id", TextPattern)+", "+text("filters.id", TextBody)+" FROM filters ORDER BY id")
		for i, f := range filters {
			if err == nil && f.Pattern != "" {
				filters[i].Compiled, err = policy.CompileFilter(f.Pattern)
			}
		}
		return filters, err
	})
}

// AddFilter stores a filter.
func (tx *Tx) AddFilter(id int64, effect api.FilterEffect) error {
	return tx.change(access, `INSERT INTO filters (id, effect) VALUES (?, ?)`, id, effect)
}

// DropFilter removes a filter.
func (tx *Tx) DropFilter(id int64) error {
	return tx.change(access, `DELETE FROM filters WHERE id = ?`, id)
}
