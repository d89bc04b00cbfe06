package store

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The log is indexed by actor and by space within stretches of 4,096 leaves, so a query names the stretches that it looks in.
const (
	stretchLeaves   = 4096
	stretchOf       = "leaf / 4096"
	stretchesAtOnce = 64
)

var (
	inStretches = stretchOf + " IN (?" + strings.Repeat(", ?", stretchesAtOnce-1) + ")"
	ofActor     = inStretches + " AND actor = ?"
	ofSpace     = inStretches + " AND space <> '' AND space = ?"
)

// stretchArgs gives ofActor or ofSpace some stretches from one on, up or with a step of -1 down.
func stretchArgs(actor string, first, step int64) []any {
	args := make([]any, stretchesAtOnce, stretchesAtOnce+1)
	for i := range args {
		args[i] = first + int64(i)*step
	}
	return append(args, actor)
}

// stretchAt gives the stretch of the last event up to an id.
func (tx *Tx) stretchAt(id int64) (int64, error) {
	return one(tx, reads(events), value[int64], "SELECT COALESCE((SELECT "+stretchOf+" FROM events WHERE id <= ? ORDER BY id DESC LIMIT 1), 0)", id)
}

// eachStretchesOf gives visit the arguments of ofSpace, for some stretches at a time from one on.
func (tx *Tx) eachStretchesOf(space string, first int64, visit func(args []any) error) error {
	last, err := tx.stretchAt(forever)
	for ; err == nil && first <= last; first += stretchesAtOnce {
		err = visit(stretchArgs(space, first, 1))
	}
	return err
}

// eventsOf lists the events of an actor or of a space that pass a filter, without their texts.
func (tx *Tx) eventsOf(of, name string, f *filter, newestFirst bool, w Window) (found []Event, err error) {
	last, err := tx.stretchAt(forever)
	if err != nil {
		return nil, err
	}
	step, beyond, order := int64(1), "id > ?", " ORDER BY "+stretchOf+", id"
	if newestFirst {
		w.From = cmp.Or(w.From, forever)
		step, beyond, order = -1, "id < ?", " ORDER BY "+stretchOf+" DESC, id DESC"
	}
	stretch, err := tx.stretchAt(w.From)
	if err != nil {
		return nil, err
	}
	f.and(true, beyond, w.From)
	query := selectEvent + " WHERE " + of + " AND " + strings.Join(f.terms, " AND ") + order + " LIMIT ?"
	for ; 0 <= stretch && stretch <= last && len(found) < w.Limit; stretch += step * stretchesAtOnce {
		some, err := all(tx, reads(events), eventFields, query, slices.Concat(stretchArgs(name, stretch, step), f.args, []any{w.Limit - len(found)})...)
		if err != nil {
			return nil, err
		}
		found = append(found, some...)
	}
	return found, nil
}

// LastEventBy gives a principal's latest event, or 0.
func (tx *Tx) LastEventBy(principal string) (int64, error) {
	found, err := tx.eventsOf(ofActor, principal, new(filter), true, Window{Limit: 1})
	if len(found) == 0 {
		return 0, err
	}
	return found[0].ID, nil
}

// LastPosted gives when a principal last posted in a thread or, with 0, on a board.
// It looks only at its latest events, and may give zero if that was before since.
func (tx *Tx) LastPosted(principal, board string, thread int64, since time.Time) (last time.Time, err error) {
	oldest, err := one(tx, reads(events), value[int64],
		"SELECT COALESCE((SELECT "+stretchOf+" FROM events WHERE at >= ? ORDER BY at, leaf LIMIT 1), ?)", micros(since), int64(forever))
	if err != nil {
		return last, err
	}
	stretch, err := tx.stretchAt(forever)
	for ; err == nil && stretch >= oldest && last.IsZero(); stretch -= stretchesAtOnce {
		last, err = one(tx, reads(events, posts, threads), func(t *time.Time) []any { return []any{at(t)} }, `SELECT COALESCE(MAX(e.at), 0)
			FROM (SELECT id, at FROM events WHERE `+ofActor+` ORDER BY `+stretchOf+` DESC, id DESC LIMIT 1000) e CROSS JOIN posts p CROSS JOIN threads t
			WHERE p.id = e.id AND t.id = p.thread AND t.board = ? AND CAST(? AS BIGINT) IN (0, t.id)`, append(stretchArgs(principal, stretch, -1), board, thread)...)
	}
	return last, err
}
