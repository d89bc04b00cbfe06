package store

import (
	"time"

	"example.org/commons/api"
)

// Tally is a count of something in a minute since 1970.
type Tally struct {
	Minute int64
	Space  string
	What   string
	Count  int
}

func tallyFields(t *Tally) []any { return []any{&t.Minute, &t.Space, &t.What, &t.Count} }

// Tallied gives the last event that the tallies count.
func (tx *Tx) Tallied() (int64, error) {
	return one(tx, reads(logHead), value[int64], `SELECT tallied FROM head`)
}

// CountEvents counts the events after one and up to another, by minute, space and action.
func (tx *Tx) CountEvents(after, upTo int64) ([]Tally, error) {
	return all(tx, reads(events), tallyFields, `SELECT at / 60000000, space, action, count(*) FROM events WHERE id > ? AND id <= ? AND action <> 'denied' GROUP BY 1, 2, 3`, after, upTo)
}

// AddTallies adds to the tallies, which then count every event up to upTo, and forgets those from before a time.
func (tx *Tx) AddTallies(counts []Tally, upTo int64, keepFrom time.Time) error {
	for _, t := range counts {
		err := tx.exec(writes(tallies), `INSERT INTO tallies (minute, space, what, count) VALUES (?, ?, ?, ?)
			ON CONFLICT (minute, space, what) DO UPDATE SET count = tallies.count + excluded.count`, t.Minute, t.Space, t.What, t.Count)
		if err != nil {
			return err
		}
	}
	if err := tx.exec(writes(tallies), `DELETE FROM tallies WHERE minute < ?`, keepFrom.Unix()/60); err != nil {
		return err
	}
	return tx.exec(writes(logHead), `UPDATE head SET tallied = ?`, upTo)
}

// Tallies gives the tallies from a time on.
func (tx *Tx) Tallies(since time.Time) ([]Tally, error) {
	return all(tx, reads(tallies), tallyFields, `SELECT minute, space, what, count FROM tallies WHERE minute >= ?`, since.Unix()/60)
}

// TallySums adds up the tallies of a space, or with "" of all, from one minute up to another. Each sum has the first as its minute.
func (tx *Tx) TallySums(space string, from, to int64) ([]Tally, error) {
	return all(tx, reads(tallies), tallyFields, `SELECT CAST(? AS BIGINT), CAST(? AS TEXT), what, CAST(SUM(count) AS BIGINT) FROM tallies
		WHERE minute >= ? AND minute < ? AND CAST(? AS TEXT) IN ('', space) GROUP BY what`, from, space, from, to, space)
}

// Birth is how a principal came to be.
type Birth struct {
	At            time.Time
	Origin, Space string
	ParentKind    api.Kind
}

// Births gives those of the agents and monitors that were made after an event.
func (tx *Tx) Births(after int64) ([]Birth, error) {
	return all(tx, reads(principals, events), func(b *Birth) []any { return []any{at(&b.At), &b.Origin, &b.Space, &b.ParentKind} },
		`SELECT e.at, p.origin, p.space, parent.kind FROM principals p CROSS JOIN events e CROSS JOIN principals parent
		WHERE p.id > ? AND e.id = p.id AND parent.name = p.parent`, after)
}
