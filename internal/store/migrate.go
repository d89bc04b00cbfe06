package store

import (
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
		version, versionErr := goose.NumericComponent(file.Name())
		ddl, readErr := migrationFiles.ReadFile("migrations/" + file.Name())
		if err := errors.Join(versionErr, readErr); err != nil {
			return nil, err
		}
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, db.ddl(string(ddl)))
			return err
		}}
		out = append(out, goose.NewGoMigration(version, up, nil))
	}
	return out, nil
}

func (db *DB) migrate(ctx context.Context) error {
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
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true), goose.WithTableName("format_versions"))
	if err != nil {
		return err
	}
	have, want, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the data's format version: %w", err)
	}
	if have > want {
		return fmt.Errorf("%w (format %d; this one reads up to %d). Nothing was changed; upgrade Commons", ErrNewerFormat, have, want)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate from format %d to %d: %w", have, want, err)
	}
	return nil
}
