package store

import (
	"errors"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// A bulk is a statement that every post needs. Its rows wait in the transaction,
// and are sent many at a time: at the commit, or before any other statement
// that declares their table. No statement can therefore tell that they waited.
type bulk int

// They are sent in this order.
const (
	newEvents bulk = iota
	newTexts
	newConcerns
	newReceipts
	newThreads
	newReplies
	newPosts
	newFollows
	newItems
	bulks
)

var bulkStatements = [bulks]rowsStatement{
	newEvents:   inserting(events, eventColumns),
	newTexts:    inserting(addedTexts, "event, name, salt, body"),
	newConcerns: inserting(concerns, "subject, id"),
	newReceipts: inserting(receipts, "id, "+receiptColumns),
	newThreads:  inserting(threads, threadColumns),
	newReplies: {
		declaration: writes(threads),
		before:      "UPDATE /* in bulk */ threads SET posts = posts + r.n, last_post = r.last, erased = FALSE FROM (SELECT column1 AS thread, count(*) AS n, max(column2) AS last FROM (VALUES ",
		row:         "(CAST(? AS BIGINT), CAST(? AS BIGINT))",
		after:       ") v GROUP BY column1) r WHERE id = r.thread",
	},
	newPosts:   inserting(posts, "id, thread, kind, reply_to, imported_at"),
	newFollows: inserting(follows, "thread, principal"),
	newItems:   inserting(inbox, "principal, post, kind, thread"),
}

// rowsStatement is a statement for any number of rows.
type rowsStatement struct {
	declaration
	before, row, after string
}

func inserting(into selection, columns string) rowsStatement {
	return rowsStatement{
		declaration: writes(into),
		before:      "INSERT /* in bulk */ INTO " + into.table + " (" + columns + ") VALUES ",
		row:         "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")",
	}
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

// execRows runs a statement on all the rows in args, at once.
func (tx *Tx) execRows(d declaration, s rowsStatement, args []any) error {
	return s.each(args, func(query string, args []any) error { return tx.exec(d, query, args...) })
}

// later adds a row to a bulk. What PostgreSQL would refuse is refused here,
// where it fails one operation and not its whole batch.
func (tx *Tx) later(b bulk, values ...any) error {
	if err := tx.step.goOn(); err != nil {
		return err
	}
	if slices.ContainsFunc(values, func(v any) bool {
		s, _ := v.(string)
		return tx.db.shared && (!utf8.ValidString(s) || strings.IndexByte(s, 0) >= 0)
	}) {
		return errors.New("a text for " + bulkStatements[b].writes[0].table + " is not UTF-8 without NUL")
	}
	tx.pending[b] = append(tx.pending[b], values...)
	tx.noteWrites(bulkStatements[b].declaration)
	return nil
}

// flush sends the rows that wait in a bulk.
func (tx *Tx) flush(b bulk) error {
	s, args := bulkStatements[b], tx.pending[b]
	if len(args) == 0 {
		return nil
	}
	tx.pending[b], tx.step.flushed = nil, true
	return s.each(args, func(query string, args []any) error {
		stmt, err := tx.guarded(s.declaration, query)
		if err != nil {
			return tx.check(query, err)
		}
		return tx.run(stmt, s.declaration, query, args)
	})
}

// flushBefore sends the waiting rows that a statement could touch.
func (tx *Tx) flushBefore(d declaration) error {
	for b := range bulks {
		if len(tx.pending[b]) == 0 || !d.touches(bulkStatements[b].declaration) {
			continue
		}
		if err := tx.flush(b); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) flushAll() error {
	for b := range bulks {
		if err := tx.flush(b); err != nil {
			return err
		}
	}
	return nil
}
