package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// Table is the shape of a table that holds facts.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	types   []string // as SQLite declares them
}

func (t Table) columnList() string { return `"` + strings.Join(t.Columns, `", "`) + `"` }

// Schema gives the tables of a format. It learns them by running the migrations
// on a scratch database, so a new table is backed up and moved without being named here.
func Schema(ctx context.Context, format int64) (_ []Table, err error) {
	scratch, err := openScratch(ctx, format)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	tx := scratch.Snapshot(ctx)
	defer tx.Close()
	type column struct{ table, name, declared string }
	columns, err := all(tx, reads(), func(c *column) []any { return []any{&c.table, &c.name, &c.declared} },
		`SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name <> ? ORDER BY t.rowid, c.cid`, versionsTable)
	if err != nil {
		return nil, err
	}
	var tables []Table
	for _, c := range columns {
		if len(tables) == 0 || tables[len(tables)-1].Name != c.table {
			tables = append(tables, Table{Name: c.table})
		}
		t := &tables[len(tables)-1]
		t.Columns, t.types = append(t.Columns, c.name), append(t.types, c.declared)
	}
	return tables, nil
}

// openScratch gives an empty database of a format, in memory.
func openScratch(ctx context.Context, format int64) (*DB, error) {
	conn, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	conn.SetMaxOpenConns(1) // each connection would be a database of its own
	scratch := &DB{dialect: sqliteDialect, writer: newPool(conn, 1), readers: newPool(conn, 1), urgent: newPool(conn, 1)}
	if err := scratch.migrate(ctx, format); err != nil {
		return nil, errors.Join(err, scratch.Close())
	}
	return scratch, nil
}

// newRow gives a place for each column's value, which reads and writes itself as SQL and as JSON.
func (t Table) newRow() ([]any, error) {
	row := make([]any, len(t.types))
	for i, declared := range t.types {
		switch declared {
		case "INTEGER":
			row[i] = new(*int64)
		case "TEXT":
			row[i] = new(*string)
		case "BLOB":
			row[i] = new([]byte)
		case "BOOLEAN":
			row[i] = new(*bool)
		default:
			return nil, fmt.Errorf("%s.%s is of type %s, which cannot be copied", t.Name, t.Columns[i], declared)
		}
	}
	return row, nil
}

// Format gives the version of the data's format.
func (tx *Tx) Format() (int64, error) {
	return one(tx, reads(formatVersions), value[int64], `SELECT MAX(version_id) FROM `+versionsTable)
}
