package pgproxy

import (
	"cmp"
	"slices"
	"strings"
)

// mostResultBytes bounds the result of a query that has many statements.
const mostResultBytes = 200

// answers gives the kind of message that an answer completes, outside a simple query.
var answers = [256]byte{
	parseComplete: parse, bindComplete: bind, closeComplete: closeObject, rowDescription: describe, noData: describe,
	commandComplete: execute, emptyQuery: execute, portalSuspended: execute,
}

// answered takes note of a message from the database.
func (t *tracker) answered(m message) {
	if answers[m.kind] == 0 && m.kind != errorResponse && m.kind != readyForQuery && m.kind != copyInResponse {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.progress.Broadcast()
	if len(t.pending) == 0 {
		return
	}
	t.copying = false
	switch first := &t.pending[0]; {
	case m.kind == readyForQuery:
		t.inTransaction = string(m.head) != "I"
		t.ready()
	case m.kind == copyInResponse:
		t.beginCopy()
	case first.endsGroup():
		first.result = joinResults(first.result, resultOf(m))
	case m.kind == errorResponse:
		t.fail(resultOf(m))
	case answers[m.kind] == first.kind:
		if first.runs() {
			t.record(first.sql, resultOf(m))
		}
		t.drop(1)
	}
}

func resultOf(m message) string {
	switch m.kind {
	case commandComplete:
		tag, _ := text(m.head[:min(len(m.head), mostResultBytes)])
		return tag
	case errorResponse:
		state := errorField(m.head, 'C')
		return "ERROR " + state[:min(len(state), len(stateReadOnly))]
	case portalSuspended:
		return "suspended"
	}
	return ""
}

// joinResults keeps the first results and the last, which says whether the whole took effect.
func joinResults(earlier, latest string) string {
	const gap = ", …"
	if earlier == "" || latest == "" {
		return cmp.Or(latest, earlier)
	}
	if kept, _, shortened := strings.Cut(earlier, gap); shortened {
		return kept + gap + ", " + latest
	}
	if len(earlier) > mostResultBytes {
		return earlier + gap + ", " + latest
	}
	return earlier + ", " + latest
}

// ready ends the first group. Whatever of it had no answer goes on record all the same.
func (t *tracker) ready() {
	end := slices.IndexFunc(t.pending, pending.endsGroup)
	t.recordFailure()
	for _, p := range t.pending[:end+1] {
		if p.runs() {
			t.record(p.sql, p.result)
		}
	}
	t.drop(end + 1)
}

// beginCopy forgets the Syncs that the database will ignore, which are those before the end of the rows.
func (t *tracker) beginCopy() {
	t.copying = true
	for i := 1; i < len(t.pending) && t.copying; {
		switch t.pending[i].kind {
		case syncPoint:
			t.groups--
		case copyDone:
			t.copying = false
		default:
			i++
			continue
		}
		t.pending = slices.Delete(t.pending, i, i+1)
	}
}

// fail drops all up to the next Sync, as the database does. What those messages would have prepared is as it was.
func (t *tracker) fail(result string) {
	end := slices.IndexFunc(t.pending, func(p pending) bool { return p.kind == syncPoint })
	if t.skipping = end < 0; t.skipping {
		end = len(t.pending)
	}
	t.recordFailure()
	t.failed = failure{t.pending[0].sql, result}
	for _, p := range t.pending[:end] {
		t.skipped(p.step)
	}
	for _, p := range slices.Backward(t.pending[:end]) {
		if p.changesPrepared() {
			t.prepared.set(p.name, p.before)
		}
	}
	t.drop(end)
}

// skipped gives the error to the first statement that it kept from running, unless the error has a text of its own.
func (t *tracker) skipped(s step) {
	switch {
	case !s.runs():
	case t.failed.result == "":
		t.record(s.sql, "skipped")
	default:
		t.record(cmp.Or(t.failed.sql, s.sql), t.failed.result)
		t.failed = failure{}
	}
}

func (t *tracker) recordFailure() {
	if t.failed.sql != "" {
		t.record(t.failed.sql, t.failed.result)
	}
	t.failed = failure{}
}
