package store

import (
	"example.org/commons/internal/event"
	"example.org/commons/internal/storage/ledger"
)

// Event is an event with the tree hashes that are kept beside it.
type Event struct {
	ledger.Event
	Hashes []byte
	Space  string // which its leaf does not commit to
}

const eventColumns = "id, leaf, at, actor, token, action, target, details, hashes, space"

const selectEvent = "SELECT " + eventColumns + " FROM events"

func eventFields(e *Event) []any {
	return []any{&e.ID, &e.Index, at(&e.Time), &e.Actor, &e.Token, &e.Action, &e.Target, &e.Details, &e.Hashes, &e.Space}
}

// AddEvent stores an event and its texts.
func (tx *Tx) AddEvent(e Event) error {
	err := tx.later(newEvents, e.ID, e.Index, micros(e.Time), e.Actor, e.Token, e.Action, e.Target, string(e.Details), e.Hashes, e.Space)
	if err != nil {
		return err
	}
	for _, t := range e.Texts {
		if err := tx.later(newTexts, e.ID, t.Name, t.Salt, t.Body); err != nil {
			return err
		}
	}
	return nil
}

// EventFilter picks events. An empty field picks all.
type EventFilter struct {
	Actor, Target, Space string
	Action               string         // an action, or what comes before its dot
	About                []event.Target // principals, resources and origins, of which it must concern one
	Newest               bool
}

// Events lists events with their texts.
func (tx *Tx) Events(by EventFilter, w Window) ([]Event, error) {
	f := new(filter).
		and(by.Target != "", "target = ?", by.Target).
		and(by.Target != "" && by.Target < "t" && by.Actor == "", "target < 't'").
		and(by.Action != "", "(action = ? OR action BETWEEN ? AND ?)", by.Action, by.Action+".", by.Action+".~")
	var found []Event
	var err error
	switch {
	case len(by.About) > 0:
		f.and(by.Actor != "", "actor = ?", by.Actor).and(by.Space != "", "space = ?", by.Space)
		found, err = tx.eventsAbout(by.About, f, by.Newest, w)
	case by.Actor != "":
		found, err = tx.eventsOf(ofActor, by.Actor, f.and(by.Space != "", "space = ?", by.Space), by.Newest, w)
	case by.Space != "":
		found, err = tx.eventsOf(ofSpace, by.Space, f, by.Newest, w)
	default:
		found, err = list(tx, reads(events), eventFields, selectEvent, f, "id", by.Newest, w)
	}
	if err != nil {
		return nil, err
	}
	// A run of neighbours gets its texts from one query.
	for start, end := 0, 1; start < len(found); start, end = end, end+1 {
		for end < len(found) && max(found[end].Index-found[end-1].Index, found[end-1].Index-found[end].Index) == 1 {
			end++
		}
		if err := tx.loadTexts(found[start:end]); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (tx *Tx) loadTexts(run []Event) error {
	type row struct {
		event int64
		ledger.Text
	}
	first, last := run[0].ID, run[len(run)-1].ID
	rows, err := all(tx, reads(texts), func(r *row) []any { return []any{&r.event, &r.Name, &r.Salt, &r.Hash, &r.Body} },
		`SELECT event, name, salt, hash, body FROM texts WHERE event BETWEEN ? AND ? ORDER BY event, name`, min(first, last), max(first, last))
	if err != nil {
		return err
	}
	byEvent := map[int64][]ledger.Text{}
	for _, r := range rows {
		byEvent[r.event] = append(byEvent[r.event], r.Text)
	}
	for i := range run {
		run[i].Texts = byEvent[run[i].ID]
	}
	return nil
}

// Text gives one text of an event, or "".
func (tx *Tx) Text(event int64, name string) (string, error) {
	return one(tx, reads(texts), value[string], `SELECT COALESCE((SELECT body FROM texts WHERE event = ? AND name = ?), '')`, event, name)
}

// ShownText is Text, unless the event is a post that has been hidden.
func (tx *Tx) ShownText(id int64, name string) (string, error) {
	return one(tx, reads(texts, hiddenReasons), value[string], "SELECT "+shown("asked.id", name)+" FROM (SELECT CAST(? AS BIGINT) AS id) AS asked", id)
}

// LeafIndex gives an event's place in the tree.
func (tx *Tx) LeafIndex(id int64) (int64, error) {
	return one(tx, reads(events), value[int64], `SELECT leaf FROM events WHERE id = ?`, id)
}

// TreeHashes is a ledger.HashSource.
func (tx *Tx) TreeHashes(leaf int64) ([]byte, error) {
	return one(tx, reads(events), value[[]byte], `SELECT hashes FROM events WHERE leaf = ?`, leaf)
}

// Event gives an event with its texts.
func (tx *Tx) Event(id int64) (Event, error) {
	found, err := tx.Events(EventFilter{}, Window{From: id - 1, Limit: 1})
	if err != nil {
		return Event{}, err
	}
	if len(found) == 0 || found[0].ID != id {
		return Event{}, ErrNotFound
	}
	return found[0], nil
}
