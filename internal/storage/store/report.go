package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// Report is a report with its author's cohort.
type Report struct {
	api.Report
	Cohort string
}

var selectReport = "SELECT id, post, author, cohort, at, " + text("reports.id", event.TextBody) + " FROM reports"

func reportFields(r *Report) []any {
	return []any{&r.ID, &r.Post, &r.By, &r.Cohort, at(&r.CreatedAt), &r.Reason}
}

// AddReport stores an open report.
func (tx *Tx) AddReport(r Report) error {
	return tx.exec(writes(reports), `INSERT INTO reports (id, post, author, cohort, at, open) VALUES (?, ?, ?, ?, ?, TRUE)`, r.ID, r.Post, r.By, r.Cohort, micros(r.CreatedAt))
}

// Report gives a report.
func (tx *Tx) Report(id int64) (Report, error) {
	return one(tx, reads(reports, texts), reportFields, selectReport+" WHERE id = ?", id)
}

// OpenReports gives the reports on a post that no moderator has dealt with.
func (tx *Tx) OpenReports(post int64) ([]Report, error) {
	return all(tx, reads(reports, texts), reportFields, selectReport+" WHERE open AND post = ? ORDER BY id", post)
}

// CloseReports records that a moderator has dealt with a post.
func (tx *Tx) CloseReports(post int64) error {
	return tx.exec(writes(reports), `UPDATE reports SET open = FALSE WHERE open AND post = ?`, post)
}

// ReportedPost is a post with open reports, and its thread.
type ReportedPost struct {
	Post int64
	In   policy.Thread
}

// ReportedPosts lists them, oldest first.
func (tx *Tx) ReportedPosts(w Window) ([]ReportedPost, error) {
	return all(tx, reads(reports, posts, threads), func(r *ReportedPost) []any { return append(accessFields(&r.In), &r.Post) },
		"SELECT "+accessColumns+`, r.post FROM (SELECT DISTINCT post FROM reports WHERE open AND post > ? ORDER BY post LIMIT ?) r
		CROSS JOIN threads t WHERE t.id = (SELECT thread FROM posts WHERE id = r.post) ORDER BY r.post`, w.From, w.Limit)
}
