package storetest

import (
	"sync"

	"example.org/commons/internal/storage/store"
)

// Work is a number of statements, and of the rows that they returned or changed.
type Work struct{ Statements, Rows int64 }

// Counts is the work of the writer, and that of all readers.
type Counts struct{ Writer, Readers Work }

// Counter counts a database's work, so that a test can hold its growth without timing it.
type Counter struct {
	mu     sync.Mutex
	counts Counts
}

// Count gives a counter for the databases that are opened with opts from now on.
func Count(opts *store.Options) *Counter {
	c := new(Counter)
	observe(opts, c.add)
	return c
}

func (c *Counter) add(s store.Statement) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work := &c.counts.Readers
	if s.Writer {
		work = &c.counts.Writer
	}
	work.Statements++
	work.Rows += s.Rows
}

// Take gives the counts since the last Take.
func (c *Counter) Take() Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.counts
	c.counts = Counts{}
	return counts
}
