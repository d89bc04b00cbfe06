package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

func (tx *Tx) exec(d declaration, query string, args ...any) error {
	stmt, err := tx.statement(d, query)
	if err != nil {
		return tx.check(query, err)
	}
	return tx.run(stmt, d, query, args)
}

// run runs a prepared statement that gives no rows.
func (tx *Tx) run(stmt *sql.Stmt, d declaration, query string, args []any) error {
	result, err := stmt.ExecContext(tx.ctx, args...)
	if err != nil {
		return tx.check(query, err)
	}
	changed, err := result.RowsAffected()
	if err != nil {
		return tx.check(query, err)
	}
	tx.observe(d, query, changed)
	return nil
}

// one loads a row into the fields of a T, or fails with ErrNotFound.
func one[T any](tx *Tx, d declaration, fields func(*T) []any, query string, args ...any) (T, error) {
	var row T
	stmt, err := tx.statement(d, query)
	if err != nil {
		return row, tx.check(query, err)
	}
	err = stmt.QueryRowContext(tx.ctx, args...).Scan(fields(&row)...)
	if errors.Is(err, sql.ErrNoRows) {
		tx.observe(d, query, 0)
		return row, ErrNotFound
	}
	if err != nil {
		return row, tx.check(query, err)
	}
	tx.observe(d, query, 1)
	return row, nil
}

// all loads every row.
func all[T any](tx *Tx, d declaration, fields func(*T) []any, query string, args ...any) ([]T, error) {
	stmt, err := tx.statement(d, query)
	if err != nil {
		return nil, tx.check(query, err)
	}
	rows, err := stmt.QueryContext(tx.ctx, args...)
	if err != nil {
		return nil, tx.check(query, err)
	}
	defer func() { _ = rows.Close() }()
	var out []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, tx.check(query, err)
		}
		out = append(out, row)
	}
	if err := rows.Err(); err != nil {
		return nil, tx.check(query, err)
	}
	tx.observe(d, query, int64(len(out)))
	return out, nil
}

// value is the fields of a row with one column.
func value[T any](v *T) []any { return []any{v} }

// upsert writes the statement that stores a row whose first column is id.
func upsert(table, columns string) string {
	names := strings.Split(columns, ", ")
	sets := make([]string, len(names)-1)
	for i, name := range names[1:] {
		sets[i] = name + " = excluded." + name
	}
	return insert(table, columns) + " ON CONFLICT (id) DO UPDATE SET " + strings.Join(sets, ", ")
}

func insert(table, columns string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, columns, strings.Repeat(", ?", strings.Count(columns, ",")))
}

// text writes the expression for a text of the event in column.
func text(column, name string) string {
	return fmt.Sprintf("COALESCE((SELECT body FROM texts WHERE event = %s AND name = '%s'), '')", column, name)
}

// Window is a stretch of a list: what follows the id From, or starts the list if that is 0.
type Window struct {
	From  int64
	Limit int
}

// filter builds a WHERE clause from constant SQL. Values go only in args.
type filter struct {
	terms []string
	args  []any
}

func (f *filter) and(when bool, term string, args ...any) *filter {
	if when {
		f.terms, f.args = append(f.terms, term), append(f.args, args...)
	}
	return f
}

func (f *filter) clone() *filter { return &filter{slices.Clone(f.terms), slices.Clone(f.args)} }

// list loads the rows of a window, in order of the column id.
func list[T any](tx *Tx, d declaration, fields func(*T) []any, selectFrom string, f *filter, id string, newestFirst bool, w Window) ([]T, error) {
	beyond, order := " > ?", ""
	if newestFirst {
		beyond, order = " < ?", " DESC"
		if w.From == 0 {
			w.From = math.MaxInt64
		}
	}
	f.and(true, id+beyond, w.From)
	query := selectFrom + " WHERE " + strings.Join(f.terms, " AND ") + " ORDER BY " + id + order + " LIMIT ?"
	return all(tx, d, fields, query, append(f.args, w.Limit)...)
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// timeColumn keeps a time as microseconds, and the zero time as 0.
type timeColumn struct{ t *time.Time }

func at(t *time.Time) timeColumn { return timeColumn{t} }

func (c timeColumn) Value() (driver.Value, error) { return micros(*c.t), nil }

func (c timeColumn) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", src)
	}
	if *c.t = (time.Time{}); n != 0 {
		*c.t = time.UnixMicro(n).UTC()
	}
	return nil
}

// jsonColumn keeps a value as JSON. Empty text, as an erasure leaves, is the zero value.
type jsonColumn[T any] struct{ v *T }

func asJSON[T any](v *T) jsonColumn[T] { return jsonColumn[T]{v} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	data, err := json.Marshal(c.v)
	return string(data), err
}

func (c jsonColumn[T]) Scan(src any) error {
	s, ok := src.(string)
	if !ok {
		return fmt.Errorf("JSON is stored as %T", src)
	}
	if s == "" || s == "null" {
		return nil
	}
	return json.Unmarshal([]byte(s), c.v)
}
