package store

import (
	"math"
	"slices"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const spaceColumns = "id, name, state, created_at, ttl, retain, limits, freeze_event, freeze_by, freeze_rank, freeze_at, " + stopColumns

var selectSpace = "SELECT " + spaceColumns + ", " + shown("freeze_event", event.TextBody) + ", " + text("stop_event", event.TextBody) + " FROM spaces"

func spaceValues(s *policy.Space) []any {
	values := []any{&s.ID, &s.Name, &s.State, at(&s.CreatedAt), (*int64)(&s.TTL), (*int64)(&s.Retain), asJSON(&s.Limits)}
	return slices.Concat(values, stopFields(&s.Freeze.Stop), stopFields(&s.Closed))
}

func spaceFields(s *policy.Space) []any {
	return append(spaceValues(s), &s.Freeze.Reason, &s.Closed.Reason)
}

// inSpace writes the test of whether a column has a name in a space. Its arguments are namesIn's.
func inSpace(column string) string { return column + " >= ? AND " + column + " < ?" }

func namesIn(space string) []any { return []any{space + ".", space + "/"} }

// AddSpace stores a new space.
func (tx *Tx) AddSpace(s policy.Space) error {
	return tx.exec(writes(spaceNames, spaces.named(s.Name)), insert("spaces", spaceColumns), spaceValues(&s)...)
}

// PutSpace stores a change to a space.
func (tx *Tx) PutSpace(s policy.Space) error {
	return tx.exec(writes(spaces.named(s.Name)), upsert("spaces", spaceColumns), spaceValues(&s)...)
}

// SpaceNames gives the name of every space.
func (tx *Tx) SpaceNames() (policy.SpaceNames, error) {
	return tx.nameSet(spaceNames, "SELECT name FROM spaces")
}

func (tx *Tx) nameSet(of selection, query string) (map[string]bool, error) {
	return cached(tx, factName{"names", of.name}, func() (map[string]bool, error) {
		names, err := all(tx, reads(of), value[string], query)
		set := make(map[string]bool, len(names))
		for _, name := range names {
			set[name] = true
		}
		return set, err
	})
}

// Space gives a space, or for "" the zero value.
func (tx *Tx) Space(name string) (policy.Space, error) {
	if name == "" {
		return policy.Space{}, nil
	}
	return cached(tx, factName{"space", name}, func() (policy.Space, error) {
		s, err := one(tx, reads(spaces.named(name), texts, hiddenReasons), spaceFields, selectSpace+" WHERE name = ?", name)
		s.Freeze.Space = name
		return s, err
	})
}

// SpaceOf gives the space that owns a name, or the zero value.
func (tx *Tx) SpaceOf(name string) (policy.Space, error) {
	names, err := tx.SpaceNames()
	if err != nil {
		return policy.Space{}, err
	}
	return tx.Space(names.Of(name))
}

// Spaces lists the spaces, newest first, with or without those that are wiped.
func (tx *Tx) Spaces(wiped bool, w Window) ([]policy.Space, error) {
	names, err := list(tx, reads(spaces), value[string], "SELECT name FROM spaces", new(filter).and(!wiped, "state <> 'wiped'"), "id", true, w)
	if err != nil {
		return nil, err
	}
	found := make([]policy.Space, len(names))
	for i, name := range names {
		if found[i], err = tx.Space(name); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// NamesIn gives some of the names that start with a space's prefix, each after its kind.
func (tx *Tx) NamesIn(space string, limit int) ([]string, error) {
	args := append(slices.Repeat(namesIn(space), 4), limit)
	return all(tx, reads(boards, resources, principals, invites), value[string], `SELECT 'the board ' || name FROM boards WHERE `+inSpace("name")+
		` UNION ALL SELECT 'the resource ' || name FROM resources WHERE `+inSpace("name")+
		` UNION ALL SELECT 'the principal ' || name FROM principals WHERE `+inSpace("name")+
		` UNION ALL SELECT 'the invite for ' || prefix FROM invites WHERE `+inSpace("prefix")+` LIMIT ?`, args...)
}

// SpaceSize counts a space's members that are not retired.
func (tx *Tx) SpaceSize(space string) (int, error) {
	return one(tx, reads(principals), value[int], `SELECT count(*) FROM principals WHERE space <> '' AND state <> 'retired' AND space = ?`, space)
}

// SpaceLeases counts the leases of a space's members that have not ended.
func (tx *Tx) SpaceLeases(space string) (int, error) {
	return one(tx, reads(leases), value[int], `SELECT count(*) FROM leases WHERE ended_at = 0 AND `+inSpace("holder"), namesIn(space)...)
}

// SpaceFileBytes gives how much of its limit for files a space has used.
func (tx *Tx) SpaceFileBytes(space string) (int64, error) {
	return one(tx, reads(files), value[int64], sumOfFiles+inSpace("uploader"), append([]any{policy.LeastFileCost, policy.LeastFileCost}, namesIn(space)...)...)
}

// SpaceOfEvent gives the space that an event is in, or "".
func (tx *Tx) SpaceOfEvent(id int64) (string, error) {
	return one(tx, reads(events), value[string], `SELECT COALESCE((SELECT space FROM events WHERE id = ?), '')`, id)
}

// UnwipedSpaces gives every space that has not been wiped, newest first.
func (tx *Tx) UnwipedSpaces() ([]policy.Space, error) {
	return cached(tx, factName{kind: "spaces"}, func() ([]policy.Space, error) { return tx.Spaces(false, Window{Limit: math.MaxInt32}) })
}
