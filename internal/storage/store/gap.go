package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"
)

// When SQLite moves rows between pages, their old bytes stay in the gap between a page's
// pointers and its rows, where secure_delete does not reach. These zero such gaps in place,
// which VACUUM would do only by holding the writer for as long as it copies the whole file.

const (
	pagesPerLook = 1024
	selectPages  = `WITH RECURSIVE n (pgno) AS (SELECT ? + 1 UNION ALL SELECT pgno + 1 FROM n LIMIT ?)
		SELECT p.pgno, p.data, (SELECT page_count FROM pragma_page_count) FROM n CROSS JOIN sqlite_dbpage p WHERE p.pgno = n.pgno`
	updatePage = `UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`
)

type page struct {
	number, of int64
	data       []byte
}

func pageFields(p *page) []any { return []any{&p.number, &p.data, &p.of} }

// gap gives the unused middle of a page that holds rows or keys, and nil for any other page.
func (p page) gap() []byte {
	const interiorIndex, leafIndex, leafTable = 0x02, 0x0a, 0x0d
	kind, header := p.data[0], 8
	pointerMap := (p.number-2)%int64(len(p.data)/5+1) == 0
	// An overflow page starts with the number of the next, whose first byte is smaller than any kind unless the file is huge.
	if p.number == 1 || pointerMap || p.of >= int64(kind)<<24 || kind != interiorIndex && kind != leafIndex && kind != leafTable {
		return nil
	}
	if kind == interiorIndex {
		header = 12
	}
	from, to := header+2*int(binary.BigEndian.Uint16(p.data[3:])), int(binary.BigEndian.Uint16(p.data[5:]))
	if from > to || to > len(p.data) {
		return nil
	}
	return p.data[from:to]
}

func (p page) stale() bool { return slices.ContainsFunc(p.gap(), func(b byte) bool { return b != 0 }) }

// StalePages gives those of the next pages whose gaps hold old bytes, and the page to go on after, or 0 at the end.
func (tx *Tx) StalePages(after int64) (stale []int64, next int64, err error) {
	if tx.db.shared {
		return nil, 0, nil
	}
	pages, err := all(tx, reads(rawPages), pageFields, selectPages, after, pagesPerLook)
	for _, p := range pages {
		if p.stale() {
			stale = append(stale, p.number)
		}
	}
	if len(pages) == pagesPerLook {
		next = after + pagesPerLook
	}
	return stale, next, err
}

// ZeroGap zeroes the gap of a page as it now is.
func (tx *Tx) ZeroGap(number int64) error {
	p, err := one(tx, writes(rawPages), pageFields, selectPages, number-1, 1)
	if errors.Is(err, ErrNotFound) || err == nil && !p.stale() {
		return nil
	}
	if err != nil {
		return err
	}
	clear(p.gap())
	return tx.exec(writes(rawPages), updatePage, p.data, number)
}

// zeroGaps does both for a file that has no writer to keep waiting.
func zeroGaps(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for after := int64(0); ; after++ {
		var p page
		err := tx.QueryRowContext(ctx, selectPages, after, 1).Scan(pageFields(&p)...)
		if errors.Is(err, sql.ErrNoRows) {
			return tx.Commit()
		}
		if err == nil && p.stale() {
			clear(p.gap())
			_, err = tx.ExecContext(ctx, updatePage, p.data, p.number)
		}
		if err != nil {
			return err
		}
	}
}
