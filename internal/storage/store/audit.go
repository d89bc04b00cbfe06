package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotSQLite means that SQLite cannot compile a statement, so an Auditor cannot judge it.
var ErrNotSQLite = errors.New("not a statement for SQLite")

// Auditor lets tests hold declarations against what SQLite would do.
type Auditor struct {
	scratch *DB
	tableAt map[int64]string // by the root page of the table or one of its indexes
}

// NewAuditor gives an auditor for the latest format. It must be closed.
func NewAuditor(ctx context.Context) (*Auditor, error) {
	scratch, err := openScratch(ctx, 0)
	if err != nil {
		return nil, err
	}
	a := &Auditor{scratch, map[int64]string{}}
	if err := a.loadRoots(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Auditor) loadRoots(ctx context.Context) error {
	tx := a.scratch.Snapshot(ctx)
	defer tx.Close()
	type root struct {
		page  int64
		table string
	}
	roots, err := all(tx, reads(), func(r *root) []any { return []any{&r.page, &r.table} }, `SELECT rootpage, tbl_name FROM sqlite_schema`)
	for _, r := range roots {
		a.tableAt[r.page] = r.table
	}
	return err
}

// Close closes the auditor's database.
func (a *Auditor) Close() error { return a.scratch.Close() }

// Check fails if a statement opens a table in a way that it does not declare.
func (a *Auditor) Check(ctx context.Context, s Statement) error {
	program, err := a.explain(ctx, s.SQL)
	if err != nil {
		return fmt.Errorf("%w: %w: %s", ErrNotSQLite, err, s.SQL)
	}
	for _, in := range program {
		page, write, opens := in.opens()
		name := a.tableAt[page]
		switch {
		case !opens || slices.Contains(s.Writes, name):
		case write:
			return fmt.Errorf("a statement writes %s, and does not declare it: %s", name, s.SQL)
		case !slices.Contains(s.Reads, name):
			return fmt.Errorf("a statement reads %s, and does not declare it: %s", name, s.SQL)
		}
	}
	return nil
}

// instruction is one of a statement that SQLite has compiled.
type instruction struct {
	opcode     string
	p1, p2, p3 int64
}

// opens gives the root page that an instruction opens in the main database, if any.
func (in instruction) opens() (page int64, write, opens bool) {
	switch in.opcode {
	case "OpenRead", "ReopenIdx":
		return in.p2, false, in.p3 == 0
	case "OpenWrite":
		return in.p2, true, in.p3 == 0
	case "Clear": // a DELETE of every row
		return in.p1, true, in.p2 == 0
	}
	return 0, false, false
}

func (a *Auditor) explain(ctx context.Context, query string) ([]instruction, error) {
	tx := a.scratch.Snapshot(ctx)
	defer tx.Close()
	if err := tx.begin(); err != nil {
		return nil, err
	}
	// Not through the Tx, which after a failure drops the connection and so the database.
	rows, err := tx.session.conn.QueryContext(ctx, "EXPLAIN "+query, make([]any, strings.Count(query, "?"))...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var program []instruction
	for rows.Next() {
		var in instruction
		var unused any
		if err := rows.Scan(&unused, &in.opcode, &in.p1, &in.p2, &in.p3, &unused, &unused, &unused); err != nil {
			return nil, err
		}
		program = append(program, in)
	}
	return program, rows.Err()
}
