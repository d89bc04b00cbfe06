package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// A tsvector forgets the positions of a long text, so phrases are sought in words.
const postgresIndexTable = `
	CREATE TABLE IF NOT EXISTS search_posts (id BIGINT PRIMARY KEY, terms tsvector NOT NULL, words TEXT COLLATE "C" NOT NULL);
	CREATE INDEX IF NOT EXISTS search_terms ON search_posts USING gin (terms);`

// postgresIndex has connections of its own, so a search that holds one of the store's cannot wait for another.
type postgresIndex struct{ writer, readers *sql.DB }

func openPostgresIndex(ctx context.Context, url string) (Index, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	x := postgresIndex{writer: stdlib.OpenDB(*config, stdlib.OptionAfterConnect(prepareSession))}
	// The best plan for a common word is the worst for a rare one, so none is kept.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	x.readers = stdlib.OpenDB(*config)
	x.readers.SetMaxOpenConns(postgresReaders / 2)
	x.readers.SetMaxIdleConns(postgresReaders / 2)
	// One text is one transaction. Creating what exists would still wait for another node's batch.
	_, err = x.writer.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('commons.search.' || current_schema()));
		DO $$ BEGIN IF to_regclass(quote_ident(current_schema()) || '.search_mark') IS NULL THEN `+indexTables+postgresIndexTable+` END IF; END $$`)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the search index: %w", err), x.Close())
	}
	return x, nil
}

func (x postgresIndex) Close() error { return errors.Join(x.readers.Close(), x.writer.Close()) }

func (x postgresIndex) Update(ctx context.Context, next func(Mark) (IndexBatch, error)) error {
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	// An advisory lock, unlike a row's, writes nothing when there is nothing to do.
	return updateIndex(ctx, x.writer, `SELECT pg_advisory_xact_lock(hashtext('commons.search.' || current_schema()))`, next, func(tx *sql.Tx, b IndexBatch) error {
		if b.Clear {
			if _, err := tx.ExecContext(ctx, `TRUNCATE search_posts`); err != nil {
				return err
			}
		}
		ids, words := make([]int64, len(b.Documents)), make([]string, len(b.Documents))
		for i, d := range b.Documents {
			ids[i], words[i] = d.ID, d.Words
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO search_posts
			SELECT DISTINCT ON (id) id, array_to_tsvector(string_to_array(trim(words), ' ')), words FROM unnest($1::bigint[], $2::text[]) AS d (id, words)
			ON CONFLICT (id) DO UPDATE SET terms = excluded.terms, words = excluded.words WHERE search_posts.words != excluded.words`, ids, words)
		return err
	})
}

func (x postgresIndex) Find(ctx context.Context, l Lookup, w Window) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, sharedTimeout)
	defer cancel()
	low, high, err := idRange(ctx, x.readers, l, w)
	if err != nil {
		return nil, err
	}
	quoted := func(words []string) (out []string) {
		for _, word := range words {
			out = append(out, "'"+strings.NewReplacer("'", "''", `\`, `\\`).Replace(word)+"'")
		}
		return out
	}
	terms := quoted(l.All)
	if len(l.Any) > 0 {
		terms = append(terms, "("+strings.Join(quoted(l.Any), " | ")+")")
	}
	f := new(filter).and(true, "id BETWEEN ? AND ?", low, high).and(len(terms) > 0, "terms @@ ?::text::tsquery", strings.Join(terms, " & "))
	for _, phrase := range l.Phrases {
		f.and(true, "strpos(words, ?) > 0", " "+strings.Join(phrase, " ")+" ")
	}
	query := "SELECT id FROM search_posts WHERE " + strings.Join(f.terms, " AND ") + " ORDER BY id DESC LIMIT ?"
	return queryIDs(ctx, x.readers, numberParameters(query), append(f.args, w.Limit)...)
}
