// Package pgtest runs a PostgreSQL server of a test's own, on Linux, for tests that crash or configure it.
package pgtest
