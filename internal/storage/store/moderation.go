package store

import (
	"errors"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// TextPattern is the text of a filter's event that holds its pattern.
const TextPattern = "pattern"

// shown is text for a post's words that are repeated elsewhere, as a hold's reason is. It is empty while the post is hidden.
func shown(column, name string) string {
	return fmt.Sprintf("CASE WHEN EXISTS (SELECT 1 FROM posts WHERE posts.id = %s AND hidden) THEN '' ELSE %s END", column, text(column, name))
}

// SetHidden hides or restores a post.
func (tx *Tx) SetHidden(p Post, hidden bool) error {
	if !policy.IsTalk(p.Kind) { // its words may be cached as a reason
		tx.changed = [domains]bool{true, true}
	}
	return tx.exec(`UPDATE posts SET hidden = ? WHERE id = ?`, hidden, p.ID)
}

// SetPace stores how a thread is restricted.
func (tx *Tx) SetPace(thread int64, p policy.Pace) error {
	return tx.exec(`UPDATE threads SET locked = ?, slow = ? WHERE id = ?`, p.Locked, int64(p.Slow), thread)
}

// LastPosted gives when a principal last posted in a thread or, with 0, on a
// board. It looks only through its latest events, and gives zero otherwise.
func (tx *Tx) LastPosted(principal, board string, thread int64) (time.Time, error) {
	return one(tx, func(t *time.Time) []any { return []any{at(t)} }, `SELECT COALESCE(MAX(e.at), 0)
		FROM (SELECT id, at FROM events WHERE actor = ? ORDER BY id DESC LIMIT 1000) e CROSS JOIN posts p CROSS JOIN threads t
		WHERE p.id = e.id AND t.id = p.thread AND t.board = ? AND CAST(? AS BIGINT) IN (0, t.id)`, principal, board, thread)
}

// Report is a report with its author's family.
type Report struct {
	api.Report
	Family string
}

var selectReport = "SELECT id, post, author, family, at, " + text("reports.id", TextBody) + " FROM reports"

func reportFields(r *Report) []any {
	return []any{&r.ID, &r.Post, &r.By, &r.Family, at(&r.CreatedAt), &r.Reason}
}

// AddReport stores an open report.
func (tx *Tx) AddReport(r Report) error {
	return tx.exec(`INSERT INTO reports (id, post, author, family, at, open) VALUES (?, ?, ?, ?, ?, TRUE)`, r.ID, r.Post, r.By, r.Family, micros(r.CreatedAt))
}

// Report gives a report.
func (tx *Tx) Report(id int64) (Report, error) {
	return one(tx, reportFields, selectReport+" WHERE id = ?", id)
}

// OpenReports gives the reports on a post that no moderator has dealt with.
func (tx *Tx) OpenReports(post int64) ([]Report, error) {
	return all(tx, reportFields, selectReport+" WHERE open AND post = ? ORDER BY id", post)
}

// CloseReports records that a moderator has dealt with a post.
func (tx *Tx) CloseReports(post int64) error {
	return tx.exec(`UPDATE reports SET open = FALSE WHERE open AND post = ?`, post)
}

// ReportedPosts lists the posts that have open reports, oldest first.
func (tx *Tx) ReportedPosts(w Window) ([]int64, error) {
	return list(tx, value[int64], "SELECT DISTINCT post FROM reports", new(filter).and(true, "open"), "post", false, w)
}

const actionColumns = "id, action, author, rank, target, board, subject, duration, at"

var selectAction = "SELECT " + actionColumns + ", " + text("actions.id", TextBody) + " FROM actions"

func actionValues(x *policy.Action) []any {
	return []any{&x.ID, &x.Action.Action, &x.By, &x.Rank, &x.Target, &x.Board, &x.Subject, (*int64)(&x.Duration), at(&x.CreatedAt)}
}

func actionFields(x *policy.Action) []any { return append(actionValues(x), &x.Reason) }

// AddAction stores a moderator's act.
func (tx *Tx) AddAction(x policy.Action) error {
	return tx.exec(insert("actions", actionColumns), actionValues(&x)...)
}

// Action gives a moderator's act.
func (tx *Tx) Action(id int64) (policy.Action, error) {
	return one(tx, actionFields, selectAction+" WHERE id = ?", id)
}

// LastAction gives the latest act of either kind on a target and board, or the zero value.
func (tx *Tx) LastAction(target, board string, kinds [2]api.ActionKind) (policy.Action, error) {
	x, err := one(tx, actionFields, selectAction+" WHERE target = ? AND board = ? AND action IN (?, ?) ORDER BY id DESC LIMIT 1", target, board, kinds[0], kinds[1])
	if errors.Is(err, ErrNotFound) {
		return policy.Action{}, nil
	}
	return x, err
}

// Actions lists moderators' acts, newest first.
func (tx *Tx) Actions(w Window) ([]policy.Action, error) {
	return list(tx, actionFields, selectAction, new(filter), "id", true, w)
}

// Filters gives every filter, oldest first.
func (tx *Tx) Filters() ([]policy.Filter, error) {
	return cached(tx, access, cacheKey{kind: "filters"}, func() ([]policy.Filter, error) {
		filters, err := all(tx, func(f *policy.Filter) []any { return []any{&f.ID, &f.Effect, &f.Pattern, &f.Reason} },
			"SELECT id, effect, "+text("filters.id", TextPattern)+", "+text("filters.id", TextBody)+" FROM filters ORDER BY id")
		for i, f := range filters {
			if err == nil && f.Pattern != "" {
				filters[i].Compiled, err = policy.CompileFilter(f.Pattern)
			}
		}
		return filters, err
	})
}

// AddFilter stores a filter.
func (tx *Tx) AddFilter(id int64, effect api.FilterEffect) error {
	return tx.change(access, `INSERT INTO filters (id, effect) VALUES (?, ?)`, id, effect)
}

// DropFilter removes a filter.
func (tx *Tx) DropFilter(id int64) error {
	return tx.change(access, `DELETE FROM filters WHERE id = ?`, id)
}
