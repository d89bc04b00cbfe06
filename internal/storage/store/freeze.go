package store

import (
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// Freeze gives the freeze that is on, or the zero value.
func (tx *Tx) Freeze() (policy.Freeze, error) {
	return cached(tx, factName{kind: "freeze"}, func() (policy.Freeze, error) {
		return one(tx, reads(freeze, namedEvents, texts, hiddenReasons), func(f *policy.Freeze) []any { return []any{&f.Event, &f.By, at(&f.At), &f.Reason} },
			`SELECT freeze_event, COALESCE(actor, ''), COALESCE(at, 0), `+shown("freeze_event", event.TextBody)+
				` FROM head LEFT JOIN events ON events.id = freeze_event`)
	})
}

// SetFreeze records the event that froze all agents, or 0 to end the freeze.
func (tx *Tx) SetFreeze(event int64) error {
	return tx.exec(writes(freeze), `UPDATE head SET freeze_event = ?`, event)
}
