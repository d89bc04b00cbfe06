package store

import (
	"time"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const askColumns = "id, kind, state, asker, scopes, ttl, action, escalated, answer, answered_by, until, created_at, hosts"

var selectAsk = "SELECT " + askColumns + ", " + shown("asks.id", event.TextBody) + ", " + shown("asks.answer", event.TextBody) + " FROM asks"

func askValues(k *policy.Ask) []any {
	return []any{
		&k.ID, &k.Kind, &k.State, &k.Asker, asJSON(&k.Scopes), (*int64)(&k.TTL), &k.Action, &k.Escalated,
		&k.Answer, &k.AnsweredBy, at(&k.Until), at(&k.CreatedAt), asJSON(&k.Hosts),
	}
}

func askFields(k *policy.Ask) []any { return append(askValues(k), &k.Reason, &k.AnswerText) }

// PutAsk stores an ask.
func (tx *Tx) PutAsk(k policy.Ask) error {
	return tx.exec(writes(asks), upsert("asks", askColumns), askValues(&k)...)
}

// Ask gives an ask.
func (tx *Tx) Ask(id int64) (policy.Ask, error) {
	return one(tx, reads(asks, texts, hiddenReasons), askFields, selectAsk+" WHERE id = ?", id)
}

// Asks lists the open asks, or all, newest first.
func (tx *Tx) Asks(closed bool, w Window) ([]policy.Ask, error) {
	return list(tx, reads(asks, texts, hiddenReasons), askFields, selectAsk, new(filter).and(!closed, "state = 'open'"), "id", true, w)
}

// Unanswered gives the open asks from before a time that have not gone to the operators.
func (tx *Tx) Unanswered(before time.Time, limit int) ([]policy.Ask, error) {
	return all(tx, reads(asks, texts, hiddenReasons), askFields, selectAsk+" WHERE state = 'open' AND NOT escalated AND created_at <= ? ORDER BY id LIMIT ?", micros(before), limit)
}
