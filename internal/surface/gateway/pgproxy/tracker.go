package pgproxy

import (
	"slices"
	"sync"
)

// mostPending bounds the messages of a session that are on their way and unanswered.
const mostPending = 128

// tracker pairs a client's messages with the database's answers, so that the record has each statement with its result.
//
// It also holds a message back until the group before it has been answered. The gate is then asked just
// before a statement runs, and no statement waits in the database's socket to run after a cancel.
type tracker struct {
	record func(sql, result string)

	mu       sync.Mutex
	progress sync.Cond
	stopped  bool
	prepared prepared
	pending  []pending
	groups   int  // how many of them end a group
	copying  bool // the database reads rows, and ignores a Sync
	skipping bool // after an error, it ignores all but a Sync
	failed   failure
	// inTransaction is what the database said when it was last ready.
	inTransaction bool
}

type pending struct {
	step
	before string // the text that its object had, for when it fails
	result string // so far
}

// failure is an error that is not on record yet. It goes with the next Execute, if there is one.
type failure struct{ sql, result string }

func newTracker(record func(sql, result string)) *tracker {
	t := &tracker{record: record, prepared: prepared{texts: map[object]string{}}}
	t.progress.L = &t.mu
	return t
}

// awaitTurn waits until a kind of message may be sent on. It calls nudge first, if it has to wait.
func (t *tracker) awaitTurn(kind byte, nudge func() error) error {
	t.mu.Lock()
	ready := t.mayGo(kind)
	t.mu.Unlock()
	if ready {
		return nil
	}
	if err := nudge(); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for !t.mayGo(kind) {
		if t.stopped {
			return errDone
		}
		t.progress.Wait()
	}
	return nil
}

func (t *tracker) mayGo(kind byte) bool {
	switch {
	case kind == copyData || kind == flush:
		return true
	case t.copying && (kind == copyDone || kind == copyFail || kind == syncPoint || kind == terminate):
		return true
	case len(t.pending) >= mostPending:
		return t.copying && len(t.pending) == mostPending // the database ends the copy with an error
	}
	return t.groups == 0 || t.copying || kind == syncPoint || kind == copyDone || kind == copyFail
}

func (t *tracker) stopWaiting() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.progress.Broadcast()
}

// sqlOf gives the text of a step that runs.
func (t *tracker) sqlOf(s step) string {
	if s.kind != execute {
		return s.sql
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.prepared.text(s.name)
}

// sent takes note of a message that is about to be sent on.
func (t *tracker) sent(s step) {
	if s.kind == copyData || s.kind == flush || s.kind == terminate {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.kind == copyDone || s.kind == copyFail {
		// One that comes before the database has asked for rows marks which Syncs that will ignore.
		if !t.copying && len(t.pending) > 0 {
			t.pending = append(t.pending, pending{step: step{kind: copyDone}})
		}
		t.copying = false
		return
	}
	if s.kind == syncPoint && t.copying {
		return
	}
	switch s.kind {
	case bind:
		s.sql = t.prepared.text(s.source)
	case execute:
		s.sql = t.prepared.text(s.name)
	case syncPoint:
		t.skipping = false
	}
	if t.skipping {
		t.skipped(s)
		return
	}
	p := pending{step: s}
	if s.changesPrepared() {
		p.before = t.prepared.set(s.name, s.sql)
	}
	if s.endsGroup() {
		t.groups++
	}
	t.pending = append(t.pending, p)
}

func (s step) changesPrepared() bool {
	return s.kind == parse || s.kind == bind || s.kind == closeObject
}

// finish is for when the session has ended. It gives the statements whose end has not been seen, and whether the database may be at work.
func (t *tracker) finish() (statements []string, running bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recordFailure()
	for _, p := range t.pending {
		if p.runs() {
			statements = append(statements, p.sql)
		}
	}
	if t.inTransaction && len(statements) == 0 {
		t.record("(the session ended within a transaction)", "ROLLBACK")
	}
	return statements, len(t.pending) > 0
}

// drop takes the first n off what is pending, and any marks that then lead.
func (t *tracker) drop(n int) {
	for n < len(t.pending) && t.pending[n].kind == copyDone {
		n++
	}
	for _, p := range t.pending[:n] {
		if p.endsGroup() {
			t.groups--
		}
	}
	t.pending = slices.Delete(t.pending, 0, n)
}
