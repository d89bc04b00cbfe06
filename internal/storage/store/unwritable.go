package store

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Unwritable reports whether err means that the database can be read and takes
// no write. One that is out of reach is another matter, as nothing is allowed from it either.
func Unwritable(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok && (e.Code()&0xff == sqlite3.SQLITE_IOERR || e.Code()&0xff == sqlite3.SQLITE_READONLY) {
		return true
	}
	const readOnly, ioError = "25006", "58030"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && (e.Code == readOnly || e.Code == ioError) {
		return true
	}
	return Full(err)
}

// ReadOnly reports whether a reader has found PostgreSQL to be a standby, or set to take no writes.
func (tx *Tx) ReadOnly() bool { return tx.readOnly }
