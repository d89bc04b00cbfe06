package engine

import (
	"cmp"
	"slices"

	"example.org/commons/internal/storage/store"
)

// Fetch gives a window of a list.
type Fetch[Row any] = func(store.Window) ([]Row, error)

// Narrowing is the Fetch of a long list, newest first, of which the caller may see
// little. It reads the whole list for a while, and from then on only parts, which
// must hold every row that the caller can see. A page then costs the same however old the list is.
func Narrowing[Row any](whole Fetch[Row], parts func() ([]Fetch[Row], error), id func(Row) int64) Fetch[Row] {
	read := 0
	return func(w store.Window) (rows []Row, err error) {
		if read < LongestPage {
			read += w.Limit
			return whole(w)
		}
		fetches, err := parts()
		if err != nil {
			return nil, err
		}
		for _, fetch := range fetches {
			some, err := fetch(w)
			if err != nil {
				return nil, err
			}
			rows = append(rows, some...)
		}
		slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(id(b), id(a)) })
		rows = slices.CompactFunc(rows, func(a, b Row) bool { return id(a) == id(b) })
		return rows[:min(len(rows), w.Limit)], nil
	}
}
