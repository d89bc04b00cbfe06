package store

import (
	"errors"
	"slices"
	"time"

	"example.org/commons/api"
)

// inThreadsOf tests whether a thread t is in a space. Its arguments are threadsOf's.
var inThreadsOf = "(" + inSpace("t.board") + " OR t.space <> '' AND t.space = ?)"

func threadsOf(space string) []any { return append(namesIn(space), space) }

// SpaceContents counts what a wipe of a space would erase.
func (tx *Tx) SpaceContents(space string) (api.SpaceDetail, error) {
	itsFiles := " FROM files WHERE " + inSpace("uploader") + " OR post > 0 AND (SELECT space FROM events WHERE id = post) = ?)"
	fields := func(d *api.SpaceDetail) []any { return []any{&d.Posts, &d.Files, &d.FileBytes, &d.Traffic} }
	return one(tx, reads(threads, files, events, traffic), fields, `SELECT
		(SELECT CAST(COALESCE(SUM(posts), 0) AS BIGINT) FROM threads t WHERE NOT erased AND `+inThreadsOf+`),
		(SELECT count(*)`+itsFiles+`, (SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT)`+itsFiles+`,
		(SELECT count(*) FROM traffic WHERE space <> '' AND space = ?)`, append(slices.Repeat(threadsOf(space), 3), space)...)
}

// OpenMatters names a space's open alerts, reported posts and concerns, and its half-done work.
func (tx *Tx) OpenMatters(space string, limit int) ([]string, error) {
	return all(tx, reads(alerts, reports, posts, threads, asks, proposals, spaces), value[string], `
		SELECT 'alert ' || id FROM alerts WHERE closed_at = 0 AND space = ?
		UNION ALL SELECT DISTINCT 'the report on post ' || r.post FROM reports r CROSS JOIN posts p CROSS JOIN threads t WHERE r.open AND p.id = r.post AND t.id = p.thread AND `+inThreadsOf+`
		UNION ALL SELECT 'concern ' || id FROM asks WHERE state = 'open' AND kind = 'concern' AND `+inSpace("asker")+`
		UNION ALL SELECT 'the half-done work of proposal ' || id FROM proposals WHERE NOT settled AND lease > 0 AND space = ?
			AND EXISTS (SELECT 1 FROM spaces WHERE name = proposals.space AND state <> 'open') LIMIT ?`,
		slices.Concat([]any{space}, threadsOf(space), namesIn(space), []any{space, limit})...)
}

// OpenOnBoard reports whether a board has an open alert, or a post with an open report.
func (tx *Tx) OpenOnBoard(board string) (bool, error) {
	return one(tx, reads(alerts, reports, posts, threads), value[bool], `SELECT
		EXISTS (SELECT 1 FROM alerts a CROSS JOIN threads t WHERE a.closed_at = 0 AND t.id = a.id AND t.board = ?) OR
		EXISTS (SELECT 1 FROM reports r CROSS JOIN posts p CROSS JOIN threads t WHERE r.open AND p.id = r.post AND t.id = p.thread AND t.board = ?)`, board, board)
}

// WipedThrough gives the last of a space's events that its wipe has dealt with.
func (tx *Tx) WipedThrough(space string) (int64, error) {
	return one(tx, reads(wipes), value[int64], `SELECT wiped_through FROM spaces WHERE name = ?`, space)
}

// AdvanceWipe moves that on, and reports whether it still was where the caller found it.
func (tx *Tx) AdvanceWipe(space string, from, to int64) (bool, error) {
	return found(one(tx, writes(wipes), value[int64], `UPDATE spaces SET wiped_through = ? WHERE name = ? AND wiped_through = ? RETURNING id`, to, space, from))
}

func found[T any](_ T, err error) (bool, error) {
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// SpaceRecord is some rows outside the log that a wipe drops or marks.
type SpaceRecord struct {
	table selection
	// change starts the statement, and key names the columns that pick a row.
	change, key, where string
	args               func(space string) []any
}

func dropping(table selection, key, where string, args func(string) []any) SpaceRecord {
	return SpaceRecord{table, "DELETE FROM " + table.table, key, where, args}
}

const (
	sumKey  = "kind, name, logged, resource, since"
	pairKey = "reader, writer, resource, logged"
)

func theSpace(space string) []any { return []any{space} }

// SpaceRecords is all that is kept of a space outside the log, and that holds its words or is of no use without them.
var SpaceRecords = []SpaceRecord{
	{threads, "UPDATE threads SET erased = TRUE", "id", "NOT erased AND " + inSpace("board"), namesIn},
	{threads, "UPDATE threads SET erased = TRUE", "id", "space <> '' AND NOT erased AND space = ?", theSpace},
	dropping(trafficSums, sumKey, "kind = '"+string(ByPlace)+"' AND "+inSpace("resource"), namesIn),
	dropping(trafficPairs, pairKey, inSpace("reader"), namesIn),
	dropping(trafficPairs, pairKey, inSpace("writer"), namesIn),
	dropping(trafficPairs, pairKey, inSpace("resource"), namesIn),
	dropping(signals, "id", inSpace("resource"), namesIn),
	dropping(signals, "id", inSpace("author"), namesIn),
	dropping(troubles, "resource, subject", inSpace("resource"), namesIn),
	dropping(inbox, "principal, post", inSpace("principal"), namesIn),
	dropping(directMembers, "principal, thread", inSpace("principal"), namesIn),
}

// DropSome deals with a few of a record's rows, and reports whether there may be more.
func (tx *Tx) DropSome(r SpaceRecord, space string) (more bool, err error) {
	const most = 200
	done, err := all(tx, writes(r.table), value[int], r.change+" WHERE ("+r.key+") IN (SELECT "+r.key+" FROM "+r.table.table+" WHERE "+r.where+" LIMIT ?) RETURNING 1",
		append(r.args(space), most)...)
	return len(done) == most, err
}

// QuietThreads lists the threads with no post since a time, the longest quiet first: a board's or, with none, a space's direct ones.
func (tx *Tx) QuietThreads(board, space string, since time.Time, w Window) ([]Thread, error) {
	f := new(filter).
		and(board != "", "NOT erased AND board = ?", board).
		and(board == "", "space <> '' AND NOT erased AND space = ?", space).
		and(true, "last_post <= COALESCE((SELECT id FROM events WHERE at <= ? ORDER BY at DESC, leaf DESC LIMIT 1), 0)", micros(since))
	return list(tx, reads(threads, events), threadFields, selectThread, f, "last_post", false, w)
}

// StillQuiet reports whether a thread has had no post since it was read. If so it can take the thread out of the lists, as erased.
func (tx *Tx) StillQuiet(t Thread, erased bool) (bool, error) {
	return found(one(tx, writes(threads), value[int64], `UPDATE threads SET erased = ? WHERE id = ? AND last_post = ? AND NOT erased RETURNING id`, erased, t.ID, t.LastPost))
}

// Unended reports whether a thread is that of an unsettled proposal, a hold or freeze that stands, an open ask or alert, or an unfinished task.
func (tx *Tx) Unended(thread int64, now time.Time) (bool, error) {
	return one(tx, reads(proposals, holds, asks, alerts, spaces, logHead, tasks), value[bool], `SELECT
		EXISTS (SELECT 1 FROM proposals WHERE id = ? AND NOT settled) OR EXISTS (SELECT 1 FROM tasks WHERE id = ? AND state NOT IN ('done', 'dropped')) OR
		EXISTS (SELECT 1 FROM holds WHERE (id = ? OR proposal = ?) AND lifted_at = 0 AND (until = 0 OR until > ?)) OR
		EXISTS (SELECT 1 FROM asks WHERE id = ? AND state = 'open') OR EXISTS (SELECT 1 FROM alerts WHERE id = ? AND closed_at = 0) OR
		EXISTS (SELECT 1 FROM spaces WHERE state <> 'wiped' AND freeze_event = ?) OR EXISTS (SELECT 1 FROM head WHERE freeze_event = ?)`,
		thread, thread, thread, thread, micros(now), thread, thread, thread, thread)
}
