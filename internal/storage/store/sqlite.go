package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the SQLite database within the data folder.
const FileName = "commons.db"

var sqliteDialect = dialect{
	name:       goose.DialectSQLite3,
	beginRead:  "BEGIN",
	beginWrite: "BEGIN IMMEDIATE",
	clock:      "0",
	// Only INTEGER makes a primary key the row id.
	ddl: strings.NewReplacer("BIGINT", "INTEGER", "BYTEA", "BLOB", "/* clustered */", "WITHOUT ROWID", "/* each of */", "json_each(", "/* as JSON */", ")").Replace,
	// OR FAIL spares a journal for the statement. A step or the transaction is undone in any case.
	bind: strings.NewReplacer("/* in bulk */", "OR FAIL").Replace,
}

func sqliteDSN(path string, pragmas ...string) (string, error) {
	abs, err := filepath.Abs(path)
	u := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"),
		RawQuery: url.Values{"_pragma": append([]string{"busy_timeout(10000)"}, pragmas...)}.Encode(),
	}
	return u.String(), err
}

func openSQLite(opts Options) (*DB, error) {
	_, _ = sqlite.Fdatasync(true) // as SQLite's own builds do, where the system has it
	open := func(size int, pragmas ...string) (*pool, error) {
		dsn, err := sqliteDSN(filepath.Join(opts.Dir, FileName), pragmas...)
		if err != nil {
			return nil, err
		}
		db, err := sql.Open("sqlite", dsn)
		return newPool(db, size), err
	}
	// FULL syncs the WAL at every commit; fullfsync makes that reach the disk on macOS.
	// secure_delete zeroes what an erasure frees.
	writer, err := open(1, "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(1)", "temp_store(MEMORY)", "secure_delete(ON)",
		"cache_size(-65536)", "wal_autocheckpoint("+strconv.Itoa(walPages)+")", "journal_size_limit(67108864)")
	if err != nil {
		return nil, err
	}
	readers, err := open(max(4, 2*runtime.GOMAXPROCS(0)), "query_only(1)", "temp_store(MEMORY)")
	if err != nil {
		return nil, err
	}
	urgent, err := open(max(4, 2*runtime.GOMAXPROCS(0)), "query_only(1)", "temp_store(MEMORY)")
	if err != nil {
		return nil, err
	}
	copier, err := open(1, "synchronous(FULL)", "fullfsync(1)")
	if err != nil {
		return nil, err
	}
	return &DB{dialect: sqliteDialect, writer: writer, readers: readers, urgent: urgent, wal: &walCopier{db: copier.db}}, nil
}

func sqliteFull(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE)
}

// letShrink sets up a new file so that it can give free pages back. For one that has tables it is too late.
func letShrink(ctx context.Context, db *sql.DB) error {
	var tables int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema").Scan(&tables); err != nil || tables > 0 {
		return err
	}
	_, err := db.ExecContext(ctx, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
	return err
}
