package store

import (
	"time"

	"example.org/commons/api"
)

// isTurn picks the events at which work ends or is decided on. It is the condition of the index events_turns, word for word.
const isTurn = `action IN ('task.done', 'task.drop', 'task.lapse', 'lease.release', 'lease.lapse', 'lease.end', 'proposal.approve', 'proposal.veto',
    'proposal.withdraw', 'proposal.close', 'hold.place', 'freeze.start', 'principal.suspend', 'family.suspend', 'ask.answered', 'ask.granted', 'ask.declined')`

// Turns lists the events of one such action since a time, newest first and without their texts. With a space, only its own.
func (tx *Tx) Turns(action, space string, since time.Time, w Window) ([]Event, error) {
	f := new(filter).
		and(true, isTurn+" AND action = ?", action).
		and(true, "id > COALESCE((SELECT id FROM events WHERE at < ? ORDER BY at DESC, leaf DESC LIMIT 1), 0)", micros(since)).
		and(space != "", "space || '' = ?", space) // no index of the space's serves better
	return list(tx, reads(events), eventFields, selectEvent, f, "id", true, w)
}

// LastToCall names agents that are not retired, the last to call first: those below a principal, or of a space, or with neither all.
func (tx *Tx) LastToCall(below, space string, limit int) ([]string, error) {
	const agents = `SELECT name FROM principals LEFT JOIN presence ON principal = name WHERE kind = ? AND state <> 'retired'`
	const order = ` ORDER BY COALESCE(seen_at, 0) DESC, id DESC LIMIT ?`
	read := reads(principals, presence)
	switch {
	case below != "":
		return all(tx, read, value[string], withSubtree+agents+" AND name IN (SELECT name FROM subtree)"+order, below, api.Agent, limit)
	case space != "":
		return all(tx, read, value[string], agents+" AND space <> '' AND space = ?"+order, api.Agent, space, limit)
	}
	return all(tx, read, value[string], agents+order, api.Agent, limit)
}

// OpenAsksOf lists a principal's open asks, newest first.
func (tx *Tx) OpenAsksOf(asker string, w Window) ([]int64, error) {
	return list(tx, reads(asks), value[int64], "SELECT id FROM asks", new(filter).and(true, "state = 'open' AND asker = ?", asker), "id", true, w)
}
