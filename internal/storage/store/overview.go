package store

import (
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// EventsBefore counts the events before a time. Times never fall as the log grows, so that is one leaf's place.
func (tx *Tx) EventsBefore(t time.Time) (int64, error) {
	return one(tx, reads(events), value[int64], `SELECT COALESCE((SELECT leaf + 1 FROM events WHERE at < ? ORDER BY at DESC, leaf DESC LIMIT 1), 0)`, micros(t))
}

// Denials counts the denials that were logged from one time up to another.
func (tx *Tx) Denials(from, to time.Time) (int64, error) {
	return one(tx, reads(events), value[int64], `SELECT COUNT(*) FROM events WHERE action = 'denied' AND at >= ? AND at < ?`, micros(from), micros(to))
}

// ActivityIn counts a space's events and denials in each of n steps from a time on.
func (tx *Tx) ActivityIn(space string, start time.Time, step time.Duration, n int) ([]api.Interval, error) {
	type count struct{ step, events, denials int64 }
	intervals := make([]api.Interval, n)
	for i := range intervals {
		intervals[i].Start = start.Add(time.Duration(i) * step)
	}
	before, err := tx.EventsBefore(start)
	if err != nil {
		return nil, err
	}
	return intervals, tx.eachStretchesOf(space, before/stretchLeaves, func(args []any) error {
		counts, err := all(tx, reads(events), func(c *count) []any { return []any{&c.step, &c.events, &c.denials} },
			`SELECT (at - CAST(? AS BIGINT)) / CAST(? AS BIGINT), COUNT(*), COUNT(CASE WHEN action = 'denied' THEN 1 END) FROM events WHERE `+ofSpace+` AND +at >= ? GROUP BY 1`,
			slices.Concat([]any{micros(start), step.Microseconds()}, args, []any{micros(start)})...)
		for _, c := range counts {
			in := &intervals[min(int(c.step), n-1)]
			in.Events, in.Denials = in.Events+c.events, in.Denials+c.denials
		}
		return err
	})
}

// Address is who wrote a post, and to whom.
type Address struct {
	Author, Answers string
	Members         []string // of its thread, if that is direct
}

// Addresses gives those of the newest n posts in a space, or with "" anywhere. Imported posts have none, and are nobody's to answer.
func (tx *Tx) Addresses(space string, n int) ([]Address, error) {
	newest, args := "FROM posts ORDER BY id DESC", []any{n}
	if space != "" {
		last, err := tx.eventsOf(ofSpace, space, new(filter), true, Window{Limit: 1})
		if err != nil || len(last) == 0 {
			return nil, err
		}
		newest = "FROM posts WHERE id IN (SELECT id FROM events WHERE " + ofSpace + ") ORDER BY id DESC"
		args = append(stretchArgs(space, last[0].Index/stretchLeaves, -1), n)
	}
	return all(tx, reads(posts, events, threads), func(a *Address) []any { return []any{&a.Author, &a.Answers, asJSON(&a.Members)} },
		`SELECT (SELECT actor FROM events WHERE id = p.id),
			COALESCE((SELECT actor FROM events WHERE id = (SELECT id FROM posts WHERE id = p.reply_to AND imported_at = 0)), ''),
			(SELECT members FROM threads WHERE id = p.thread)
		FROM (SELECT id, thread, reply_to, imported_at `+newest+` LIMIT ?) p WHERE p.imported_at = 0`, args...)
}

// Revisions lists what a proposal has said, newest first, but for the title and plan, which are its posts'.
func (tx *Tx) Revisions(proposal int64, w Window) ([]api.Revision, error) {
	f := new(filter).and(true, "thread = ? AND kind IN (?, ?)", proposal, api.PostProposal, api.PostAmend)
	// The event's details name the revision, paths, pins and duration as the wire type does.
	return list(tx, reads(posts, events, texts), func(r *api.Revision) []any { return []any{asJSON(r), &r.ID, asJSON(&r.Command)} },
		"SELECT (SELECT details FROM events WHERE events.id = posts.id), id, "+text("posts.id", event.TextCommand)+" FROM posts", f, "id", true, w)
}

// FamilyNames gives the family of each principal whose family is not named after it.
func (tx *Tx) FamilyNames() (map[string]string, error) {
	rows, err := all(tx, reads(principals), func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT name, family FROM principals WHERE family <> name`)
	families := make(map[string]string, len(rows))
	for _, r := range rows {
		families[r[0]] = r[1]
	}
	return families, err
}
