package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// ErrNotEmpty means that a database to be filled has a log already.
var ErrNotEmpty = errors.New("the database holds a Commons already")

// Rows gives each row of a table to yield, as a JSON list that is the same on both databases.
type Rows func(t Table, yield func(row []byte) error) error

// Count gives the number of rows in a table.
func (tx *Tx) Count(t Table) (int64, error) {
	return one(tx, reads(table(t.Name)), value[int64], `SELECT COUNT(*) FROM "`+t.Name+`"`)
}

// Rows is the Rows of this transaction, in no set order.
func (tx *Tx) Rows(t Table, yield func(row []byte) error) error {
	fields, err := t.newRow()
	if err != nil {
		return err
	}
	d, query := reads(table(t.Name)), `SELECT `+t.columnList()+` FROM "`+t.Name+`"`
	stmt, err := tx.statement(d, query)
	if err != nil {
		return tx.check(query, err)
	}
	rows, err := stmt.QueryContext(tx.ctx)
	if err != nil {
		return tx.check(query, err)
	}
	defer func() { _ = rows.Close() }()
	var count int64
	for ; rows.Next(); count++ {
		if err := rows.Scan(fields...); err != nil {
			return tx.check(query, err)
		}
		row, err := json.Marshal(fields)
		if err != nil {
			return err
		}
		if err := yield(row); err != nil {
			return err
		}
		if err := tx.waitCtx.Err(); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return tx.check(query, err)
	}
	tx.observe(d, query, count)
	return nil
}

// Fill makes a database of a format from rows, in one transaction. It commits
// only if check, which sees the result, agrees. The database must be new or never served.
func Fill(ctx context.Context, opts Options, format int64, rows Rows, check func(*Tx) error) (err error) {
	tables, err := Schema(ctx, format)
	if err != nil {
		return err
	}
	db, err := connect(opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.migrate(ctx, format); err != nil {
		return err
	}
	tx := db.longTx(ctx, db.writer)
	defer tx.Close()
	switch size, err := one(tx, reads(logHead), value[int64], `SELECT size FROM head`+db.lockHead); {
	case err != nil:
		return err
	case size > 0:
		return ErrNotEmpty
	}
	for _, t := range tables {
		if err := tx.fill(t, rows); err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
	}
	if err := check(tx); err != nil {
		return err
	}
	return tx.commit()
}

func (tx *Tx) fill(t Table, rows Rows) error {
	d := writes(table(t.Name)) // No node has anything of this database cached.
	// A migration may have put rows there.
	if err := tx.exec(d, `DELETE FROM "`+t.Name+`"`); err != nil {
		return err
	}
	perStatement := 1
	if tx.db.shared { // each is a round trip
		perStatement = 250
	}
	var args []any
	into, values := insert(`"`+t.Name+`"`, t.columnList()), ", (?"+strings.Repeat(", ?", len(t.Columns)-1)+")"
	flush := func() error {
		if err := tx.waitCtx.Err(); err != nil {
			return err
		}
		if len(args) == 0 {
			return nil
		}
		err := tx.exec(d, into+strings.Repeat(values, len(args)/len(t.Columns)-1), args...)
		args = args[:0]
		return err
	}
	err := rows(t, func(row []byte) (err error) {
		if args, err = t.appendValues(args, row); err != nil {
			return err
		}
		if len(args) < perStatement*len(t.Columns) {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

func (t Table) appendValues(args []any, row []byte) ([]any, error) {
	fields, err := t.newRow()
	if err != nil {
		return nil, err
	}
	var cells []json.RawMessage
	if err := json.Unmarshal(row, &cells); err != nil {
		return nil, err
	}
	if len(cells) != len(fields) {
		return nil, fmt.Errorf("a row has %d values for %d columns", len(cells), len(fields))
	}
	for i, field := range fields {
		if err := json.Unmarshal(cells[i], field); err != nil {
			return nil, err
		}
		v, err := driver.DefaultParameterConverter.ConvertValue(field)
		if err != nil {
			return nil, err
		}
		args = append(args, v)
	}
	return args, nil
}
