package store

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// PrincipalFilter picks principals. An empty field picks all.
type PrincipalFilter struct {
	ID                     int64
	Kind                   api.Kind
	Family, Parent         string // a family may also be an origin
	Origin, Space, Sponsor string
	Retired                bool // include them

	// These two only narrow the search: they pick all that match, and may pick more.
	State api.PrincipalState
	Find  string // part of a name or a task, in lower case
}

// atOrBelow writes the test of whether a principal, or one of its ancestors, meets a condition.
func atOrBelow(condition string) string {
	return `name IN (WITH RECURSIVE reached (name) AS (SELECT name FROM principals WHERE ` + condition + `
		UNION SELECT p.name FROM principals p JOIN reached r ON p.parent = r.name) SELECT name FROM reached)`
}

var (
	taskLabel = text("labelled", event.TextTask)
	// The stop of a large family or of a space binds before it is in each member's row.
	stopped = "(state = 'suspended' OR origin IN (SELECT origin FROM family_stops))"
	mayBeIn = map[api.PrincipalState]string{
		api.Active:    "state = 'active' AND NOT " + stopped + " AND NOT " + atOrBelow(stopped),
		api.Silenced:  "state = 'active' AND " + atOrBelow("silences NOT IN ('null', '[]')"),
		api.Suspended: "(" + stopped + " OR " + atOrBelow(stopped) + ")",
		api.Retired: "(state = 'retired' OR space IN (SELECT name FROM spaces WHERE stop_event <> 0) OR " +
			atOrBelow("origin IN (SELECT origin FROM family_stops)") + ")",
	}
)

func (by PrincipalFilter) filter() *filter {
	pattern := likeAnyCase(by.Find)
	return new(filter).
		and(by.ID != 0, "id = ?", by.ID).
		and(by.Kind != "", "kind = ?", by.Kind).
		and(by.Family != "", inFamily, by.Family, by.Family, by.Family).
		and(by.Origin != "", "origin <> '' AND origin = ?", by.Origin).
		and(by.Parent != "", "parent = ?", by.Parent).
		and(by.Sponsor != "", "sponsor = ?", by.Sponsor).
		and(by.Space != "" && !by.Retired, "space <> '' AND space = ?", by.Space).
		and(by.Space != "" && by.Retired, inSpace("name"), namesIn(by.Space)...).
		and(!by.Retired, "state <> 'retired'").
		and(by.State != "", mayBeIn[by.State]).
		and(by.Find != "", "(name LIKE ? OR lower("+taskLabel+") LIKE ?)", pattern, pattern)
}

func (by PrincipalFilter) reads() []selection {
	return []selection{principals, principalNotes, principalSponsors, texts, familyStops, spaces}
}

// likeAnyCase gives a pattern that every text with this part matches, once its ASCII is in lower case.
// The databases fold no other letter, so those match any one character, as do LIKE's own marks.
func likeAnyCase(part string) string {
	return "%" + strings.Map(func(r rune) rune {
		if r == '%' || r == '\\' || r == 0 || r >= utf8.RuneSelf && unicode.SimpleFold(r) != r {
			return '_'
		}
		return r
	}, part) + "%"
}

// Listed is as much of a principal as it takes to tell whether it belongs in a list.
type Listed struct {
	ID   int64
	Name string
	Task string // if the filter looks for a text
}

// Listing is Principals for a caller that may pass most of them by.
func (tx *Tx) Listing(by PrincipalFilter, w Window) ([]Listed, error) {
	task := "''"
	if by.Find != "" {
		task = taskLabel
	}
	order := "id"
	if by.Family != "" {
		order = "id + 0" // or PostgreSQL goes through the whole fleet in order, for a family of one
	}
	fields := func(p *Listed) []any { return []any{&p.ID, &p.Name, &p.Task} }
	return list(tx, reads(by.reads()...), fields, "SELECT id, name, "+task+" FROM principals", by.filter(), order, false, w)
}
