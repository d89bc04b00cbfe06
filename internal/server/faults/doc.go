// Package faults holds no code, only the tests that put the real binary under
// faults: kills, restarts of PostgreSQL, a full disk. They need Linux.
// Each touches only processes and folders that it made.
//
// With -full they run at length, for the figures in docs/performance.md.
package faults
