package core

import (
	"cmp"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
	// everything is a window for lists that are short by their nature, such as live leases.
	everythingLimit = 1 << 30
)

var everything = store.Window{Limit: everythingLimit}

func parseCursor(cursor string) (int64, error) {
	id, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(cursor), "0"), 10, 64)
	if err != nil || id < 0 {
		return 0, api.Invalid("cursor", "is not one that this server gave")
	}
	return id, nil
}

func pageSize(asked int) int { return min(cmp.Or(max(asked, 0), defaultLimit), maxLimit) }

func cursorAt(id int64) string { return strconv.FormatInt(id, 10) }

// source is a list that can be paged. What keep rejects is cut before paging,
// so a page says nothing of what the caller may not read.
type source[T any] struct {
	fetch func(store.Window) ([]T, error)
	id    func(T) int64
	keep  func(T) (bool, error) // nil keeps all
}

func (s source[T]) page(p api.Page) ([]T, api.Next, error) {
	from, err := parseCursor(p.Cursor)
	if err != nil {
		return nil, api.Next{}, err
	}
	limit := pageSize(p.Limit)
	var kept []T
	for window := (store.Window{From: from, Limit: limit + 1}); ; window.Limit = maxLimit {
		rows, err := s.fetch(window)
		if err != nil {
			return nil, api.Next{}, err
		}
		for _, row := range rows {
			window.From = s.id(row)
			if s.keep != nil {
				if ok, err := s.keep(row); err != nil {
					return nil, api.Next{}, err
				} else if !ok {
					continue
				}
			}
			if len(kept) == limit {
				return kept, api.Next{Next: cursorAt(s.id(kept[limit-1]))}, nil
			}
			kept = append(kept, row)
		}
		if len(rows) < window.Limit {
			return kept, api.Next{}, nil
		}
	}
}

// pageOf gives a page of a source, with each item as the caller sees it.
func pageOf[T, Out any](s source[T], p api.Page, show func(T) (Out, error)) ([]Out, api.Next, error) {
	rows, next, err := s.page(p)
	if err != nil {
		return nil, next, err
	}
	out, err := each(rows, show)
	return out, next, err
}

// inMemory pages a list that is already loaded, in rising order of id.
func inMemory[T any](rows []T, id func(T) int64, keep func(T) bool) source[T] {
	return source[T]{
		fetch: func(w store.Window) ([]T, error) {
			rest := rows
			for len(rest) > 0 && id(rest[0]) <= w.From {
				rest = rest[1:]
			}
			return rest[:min(len(rest), w.Limit)], nil
		},
		id:   id,
		keep: func(row T) (bool, error) { return keep(row), nil },
	}
}
