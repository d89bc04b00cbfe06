package store

import (
	"errors"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A bulk is a statement that every post needs. Its rows wait in the transaction,
// and are sent many at a time: at the commit, or before any other statement
// that names their table. No statement can therefore tell that they waited.
type bulk int

// They are sent in this order.
const (
	newEvents bulk = iota
	newTexts
	newReceipts
	newThreads
	newReplies
	newPosts
	newFollows
	newItems
	bulks
)

var bulkStatements = [bulks]rowsStatement{
	newEvents:   inserting("events", eventColumns),
	newTexts:    inserting("texts", "event, name, salt, body"),
	newReceipts: inserting("idempotency", receiptColumns),
	newThreads:  inserting("threads", threadColumns),
	newReplies: {
		table:  "threads",
		before: "UPDATE /* in bulk */ threads SET posts = posts + r.n, last_post = r.last FROM (SELECT column1 AS thread, count(*) AS n, max(column2) AS last FROM (VALUES ",
		row:    "(CAST(? AS BIGINT), CAST(? AS BIGINT))",
		after:  ") v GROUP BY column1) r WHERE id = r.thread",
	},
	newPosts:   inserting("posts", "id, thread, kind, reply_to, imported_at"),
	newFollows: inserting("follows", "thread, principal"),
	newItems:   inserting("inbox", "principal, post, kind, thread"),
}

// rowsStatement is a statement for any number of rows.
type rowsStatement struct{ table, before, row, after string }

func inserting(table, columns string) rowsStatement {
	return rowsStatement{table, "INSERT /* in bulk */ INTO " + table + " (" + columns + ") VALUES ", "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")", ""}
}

// each runs the statement on all the rows in args. It takes them in powers of
// two, so that a connection has few statements to keep prepared.
func (s rowsStatement) each(args []any, run func(query string, args []any) error) error {
	const most = 128
	for width := strings.Count(s.row, "?"); len(args) > 0; {
		rows := min(most, 1<<(bits.Len(uint(len(args)/width))-1))
		if err := run(s.before+strings.Repeat(s.row+", ", rows-1)+s.row+s.after, args[:rows*width]); err != nil {
			return err
		}
		args = args[rows*width:]
	}
	return nil
}

// later adds a row to a bulk. What PostgreSQL would refuse is refused here,
// where it fails one operation and not its whole batch.
func (tx *Tx) later(b bulk, values ...any) error {
	if slices.ContainsFunc(values, func(v any) bool {
		s, _ := v.(string)
		return tx.db.shared && (!utf8.ValidString(s) || strings.IndexByte(s, 0) >= 0)
	}) {
		return errors.New("a text for " + bulkStatements[b].table + " is not UTF-8 without NUL")
	}
	tx.pending[b] = append(tx.pending[b], values...)
	tx.step.wrote = true
	return nil
}

// flush sends the rows that wait in some bulks.
func (tx *Tx) flush(which [bulks]bool) error {
	for b, args := range tx.pending {
		if !which[b] || len(args) == 0 {
			continue
		}
		tx.pending[b], tx.step.flushed = nil, true
		err := bulkStatements[b].each(args, func(query string, args []any) error {
			stmt, err := tx.guarded(query, true)
			if err == nil {
				_, err = stmt.ExecContext(tx.ctx, args...)
			}
			return tx.check(query, err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) flushAll() error {
	var all [bulks]bool
	for b := range all {
		all[b] = true
	}
	return tx.flush(all)
}

// reach is what a statement may touch, judged by its words.
type reach struct {
	writes bool
	bulks  [bulks]bool
}

var (
	reaches sync.Map // of statements, which are few since values are never in them
	sqlWord = regexp.MustCompile(`\w+`)
)

func reachOf(query string) reach {
	if r, ok := reaches.Load(query); ok {
		return r.(reach)
	}
	words := sqlWord.FindAllString(strings.ToLower(query), -1)
	r := reach{writes: slices.ContainsFunc(words, func(w string) bool { return w == "insert" || w == "update" || w == "delete" })}
	for b, s := range bulkStatements {
		r.bulks[b] = slices.Contains(words, s.table)
	}
	reaches.Store(query, r)
	return r
}
