package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// A tsvector forgets the positions of a long text, so phrases are sought in words.
const postgresIndexTable = `
	CREATE TABLE IF NOT EXISTS search_posts (id BIGINT PRIMARY KEY, terms tsvector NOT NULL, words TEXT COLLATE "C" NOT NULL);
	CREATE INDEX IF NOT EXISTS search_terms ON search_posts USING gin (terms) WITH (gin_pending_list_limit = 512);`

// GIN gives its rows in no order, so a common word would have all of its posts
// sorted. Each post is therefore also indexed under the stretches of ids that it
// is in, of these sizes in bits, and a search widens from the newest.
var stretches = []int{9, 12, 15, 18}

func stretch(bits int, n int64) string { return fmt.Sprintf("%d:%d", bits, n) }

// postgresIndex has connections of its own, so a search that holds one of the store's cannot wait for another.
type postgresIndex struct{ writer, readers *sql.DB }

func openPostgresIndex(ctx context.Context, url string) (Index, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	x := postgresIndex{writer: stdlib.OpenDB(*config, stdlib.OptionAfterConnect(prepareSession))}
	x.writer.SetMaxOpenConns(1)
	// The planner does not know what it costs to read a tsvector.
	x.readers = stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET enable_seqscan = off; SET jit = off; SET max_parallel_workers_per_gather = 0`)
		return err
	}))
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
			for _, bits := range stretches {
				words[i] += " " + stretch(bits, d.ID>>bits)
			}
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
	if err := x.readers.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM search_posts WHERE id <= $1`, high).Scan(&high); err != nil {
		return nil, err
	}
	for _, bits := range stretches {
		newest := high >> bits
		within := fmt.Sprintf("('%s' | '%s')", stretch(bits, newest), stretch(bits, newest-1))
		ids, err := x.find(ctx, append(slices.Clip(terms), within), l.Phrases, low, high, w.Limit)
		if err != nil || len(ids) == w.Limit || (newest-1)<<bits <= low {
			return ids, err
		}
	}
	return x.find(ctx, terms, l.Phrases, low, high, w.Limit)
}

// find keeps the planner off the primary key, with id + 0, and reads words only until it has enough.
func (x postgresIndex) find(ctx context.Context, terms []string, phrases [][]string, low, high int64, limit int) ([]int64, error) {
	inner := new(filter).and(true, "id + 0 BETWEEN ? AND ?", low, high).and(len(terms) > 0, "terms @@ ?::text::tsquery", strings.Join(terms, " & "))
	outer := new(filter).and(true, "TRUE")
	for _, phrase := range phrases {
		outer.and(true, "(SELECT strpos(words, ?) FROM search_posts WHERE id = found.id) > 0", " "+strings.Join(phrase, " ")+" ")
	}
	query := "SELECT id FROM (SELECT id + 0 AS id FROM search_posts WHERE " + strings.Join(inner.terms, " AND ") + " ORDER BY 1 DESC OFFSET 0) found WHERE " +
		strings.Join(outer.terms, " AND ") + " ORDER BY id DESC LIMIT ?"
	return queryIDs(ctx, x.readers, numberParameters(query), append(append(inner.args, outer.args...), limit)...)
}

// Compact leaves it to PostgreSQL's vacuum.
func (postgresIndex) Compact(context.Context) error { return nil }
