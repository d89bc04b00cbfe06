package console

import (
	"net/url"

	"example.org/commons/api"
)

// longestTrail is how many pages back a list can be walked. Before those comes its first page.
const longestTrail = 40

// pager has the addresses around one page of a list. Each is "" where there is no such page.
type pager struct{ First, Previous, Next string }

// page gives the part of the page's main list that is asked for.
func (v *visit) page() api.Page { return v.pageBy("cursor") }

// pageBy is page for a second list, whose cursor has another name in the query.
func (v *visit) pageBy(name string) api.Page { return api.Page{Cursor: v.r.URL.Query().Get(name)} }

// more gives the way to the other pages of the main list.
func (v *visit) more(next api.Next) pager { return v.moreBy("cursor", next) }

// moreBy keeps the cursors that led here in the address, since a list's own lead only forward.
func (v *visit) moreBy(name string, next api.Next) (p pager) {
	trailName := name + "-trail"
	here, trail := v.r.URL.Query().Get(name), v.r.URL.Query()[trailName]
	address := func(cursor string, trail []string) string {
		query := v.r.URL.Query()
		query[name], query[trailName] = []string{cursor}, trail[max(0, len(trail)-longestTrail):]
		if cursor == "" {
			query.Del(name)
		}
		return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
	}
	if next.Next != "" {
		p.Next = address(next.Next, append(trail, here))
	}
	if last := len(trail) - 1; last >= 0 {
		p.Previous = address(trail[last], trail[:last])
	}
	if first := address("", nil); here != "" && first != p.Previous {
		p.First = first
	}
	return p
}
