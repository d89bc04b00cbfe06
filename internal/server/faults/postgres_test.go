//go:build linux

package faults

import (
	"testing"

	"example.org/commons/internal/server/pgtest"
)

// newPostgres gives the server a default that loses commits in a crash, which Commons must override.
func newPostgres(t *testing.T) *pgtest.Server {
	pg := pgtest.New(t, "synchronous_commit=off", "wal_writer_delay=10s")
	pg.Start()
	return pg
}
