package engine

import (
	"cmp"
	"sort"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

const (
	// UsualPage is the size of a page that does not say.
	UsualPage = 50
	// LongestPage is the most that a page may hold.
	LongestPage = 1000
)

// Everything is a window for lists that are short by their nature, such as open alerts.
var Everything = store.Window{Limit: 1 << 30}

// ParseCursor reads a cursor. An empty one is 0.
func ParseCursor(cursor string) (int64, error) {
	id, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(cursor), "0"), 10, 64)
	if err != nil || id < 0 {
		return 0, api.Invalid("cursor", "is not one that this server gave")
	}
	return id, nil
}

// CursorAt gives the cursor that goes on after an id.
func CursorAt(id int64) string { return strconv.FormatInt(id, 10) }

// PageSize gives the size of a page for the limit that was asked for.
func PageSize(asked int) int { return min(cmp.Or(max(asked, 0), UsualPage), LongestPage) }

// List is rows that can be paged, and how the caller is shown each. What Keep
// rejects is cut before paging, so a page says nothing of what the caller may not read.
type List[Row, Out any] struct {
	Fetch func(store.Window) ([]Row, error)
	ID    func(Row) int64
	Keep  func(Row) (bool, error) // nil keeps all
	Show  func(Row) (Out, error)
}

// Page gives a page of the list.
func (l List[Row, Out]) Page(p api.Page) ([]Out, api.Next, error) {
	rows, more, err := l.rows(p)
	if err != nil {
		return nil, more, err
	}
	out, err := Each(rows, l.Show)
	return out, more, err
}

// Count counts the rows of all pages. It needs neither ID nor Show.
func (l List[Row, Out]) Count() (n int, err error) {
	rows, err := l.Fetch(Everything)
	if err != nil {
		return 0, err
	}
	for _, row := range rows {
		keep, err := l.keeps(row)
		if err != nil {
			return 0, err
		}
		if keep {
			n++
		}
	}
	return n, nil
}

func (l List[Row, Out]) rows(p api.Page) ([]Row, api.Next, error) {
	from, err := ParseCursor(p.Cursor)
	if err != nil {
		return nil, api.Next{}, err
	}
	limit := PageSize(p.Limit)
	var kept []Row
	for window := (store.Window{From: from, Limit: limit + 1}); ; window.Limit = LongestPage {
		rows, err := l.Fetch(window)
		if err != nil {
			return nil, api.Next{}, err
		}
		for _, row := range rows {
			window.From = l.ID(row)
			keep, err := l.keeps(row)
			if err != nil {
				return nil, api.Next{}, err
			}
			if keep && len(kept) == limit {
				return kept, api.Next{Next: CursorAt(l.ID(kept[limit-1]))}, nil
			}
			if keep {
				kept = append(kept, row)
			}
		}
		if len(rows) < window.Limit {
			return kept, api.Next{}, nil
		}
	}
}

func (l List[Row, Out]) keeps(row Row) (bool, error) {
	if l.Keep == nil {
		return true, nil
	}
	return l.Keep(row)
}

// Loaded is the Fetch of rows that are in memory, in rising order of id.
func Loaded[Row any](rows []Row, id func(Row) int64) func(store.Window) ([]Row, error) {
	return func(w store.Window) ([]Row, error) {
		rest := rows[sort.Search(len(rows), func(i int) bool { return id(rows[i]) > w.From }):]
		return rest[:min(len(rest), w.Limit)], nil
	}
}

// AsIs is the Show of rows that are shown as they are stored.
func AsIs[Row any](row Row) (Row, error) { return row, nil }

// Always is the Show of a conversion that cannot fail.
func Always[Row, Out any](convert func(Row) Out) func(Row) (Out, error) {
	return func(row Row) (Out, error) { return convert(row), nil }
}

// Each converts every item of a list, which is never nil in a reply.
func Each[A, B any](items []A, convert func(A) (B, error)) ([]B, error) {
	out := make([]B, len(items))
	for i, item := range items {
		var err error
		if out[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return out, nil
}
