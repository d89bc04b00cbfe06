package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const postgresReaders = 8

var postgresDialect = dialect{
	name:       goose.DialectPostgres,
	shared:     true,
	beginRead:  "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
	beginWrite: "BEGIN ISOLATION LEVEL READ COMMITTED",
	lockHead:   " FOR UPDATE",
	clock:      "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
	// Byte order, as in SQLite, whatever the database's locale.
	ddl:  strings.NewReplacer(" TEXT", ` TEXT COLLATE "C"`, "/* each of */", "json_array_elements_text(CAST(", "/* as JSON */", "AS json))", "/* is JSON */", "::json").Replace,
	bind: numberParameters,
}

func numberParameters(query string) string {
	var b strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(i))
		}
		b.WriteString(part)
	}
	return b.String()
}

func postgresConfig(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's error can repeat the password.
		return nil, errors.New("the database URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	return config, nil
}

// prepareSession makes commits durable whatever the server's default, and
// keeps a node that hangs from holding the head's lock for long.
func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
		SET idle_in_transaction_session_timeout = '15s'`)
	return err
}

// prepareWriter has every statement go by an index. A plan is kept, and one
// made for many keys while a table was small would go on reading all of it.
func prepareWriter(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
		SET plan_cache_mode = force_generic_plan`)
	if err != nil {
		return err
	}
	return prepareSession(ctx, conn)
}

// prepareReader turns off the compiling of queries. PostgreSQL guesses that a
// recursive one is costly, and would take far longer to compile it than to run it.
func prepareReader(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET jit = off`)
	return err
}

func openPostgres(opts Options) (*DB, error) {
	config, err := postgresConfig(opts.URL)
	if err != nil {
		return nil, err
	}
	return &DB{
		dialect: postgresDialect,
		writer:  newPool(stdlib.OpenDB(*config, stdlib.OptionAfterConnect(prepareWriter)), 1),
		readers: newPool(stdlib.OpenDB(*config, stdlib.OptionAfterConnect(prepareReader)), postgresReaders),
		urgent:  newPool(stdlib.OpenDB(*config), postgresReaders),
	}, nil
}

// lockMigrations makes nodes that start together migrate one at a time.
func lockMigrations(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = tx.Rollback() }
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('commons.migrate.' || current_schema()))`); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func postgresFull(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == "53100"
}
