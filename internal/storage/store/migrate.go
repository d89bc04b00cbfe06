package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"
)

// ErrNewerFormat means that a later version of Commons wrote the data.
var ErrNewerFormat = errors.New("the data was written by a newer version of Commons")

// A migration is one file for both databases, in PostgreSQL's types.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

func (db *DB) migrations() ([]*goose.Migration, error) {
	files, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	var out []*goose.Migration
	for _, file := range files {
		format, err := goose.NumericComponent(file.Name())
		if err != nil {
			return nil, err
		}
		ddl, err := migrationFiles.ReadFile("migrations/" + file.Name())
		if err != nil {
			return nil, err
		}
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, db.ddl(string(ddl)))
			return err
		}}
		out = append(out, goose.NewGoMigration(format, up, nil))
	}
	return out, nil
}

const versionsTable = "format_versions"

// migrate brings the data up to a format, or with 0 to the latest.
func (db *DB) migrate(ctx context.Context, format int64) error {
	if db.shared {
		unlock, err := lockMigrations(ctx, db.readers.db)
		if err != nil {
			return fmt.Errorf("connect to the database: %w", err)
		}
		defer unlock()
	}
	migrations, err := db.migrations()
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(db.name, db.writer.db, nil,
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true), goose.WithTableName(versionsTable))
	if err != nil {
		return err
	}
	have, want, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the data's format version: %w", err)
	}
	if newest := max(have, format); newest > want {
		return fmt.Errorf("%w (format %d; this one reads up to %d). Nothing was changed; upgrade Commons", ErrNewerFormat, newest, want)
	}
	if _, err := provider.UpTo(ctx, cmp.Or(format, want)); err != nil {
		return fmt.Errorf("migrate from format %d to %d: %w", have, want, err)
	}
	return nil
}
