package store

import (
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const actionColumns = "id, action, author, rank, target, board, subject, duration, at"

var selectAction = "SELECT " + actionColumns + ", " + text("actions.id", event.TextBody) + " FROM actions"

func actionValues(x *policy.Action) []any {
	return []any{&x.ID, &x.Action.Action, &x.By, &x.Rank, &x.Target, &x.Board, &x.Subject, (*int64)(&x.Duration), at(&x.CreatedAt)}
}

func actionFields(x *policy.Action) []any { return append(actionValues(x), &x.Reason) }

// AddAction stores a moderator's act.
func (tx *Tx) AddAction(x policy.Action) error {
	return tx.exec(writes(actions), insert("actions", actionColumns), actionValues(&x)...)
}

// Action gives a moderator's act.
func (tx *Tx) Action(id int64) (policy.Action, error) {
	return one(tx, reads(actions, texts), actionFields, selectAction+" WHERE id = ?", id)
}

// LastAction gives the latest act of either kind on a target and board, or the zero value.
func (tx *Tx) LastAction(target, board string, kinds [2]api.ActionKind) (policy.Action, error) {
	x, err := one(tx, reads(actions, texts), actionFields, selectAction+" WHERE target = ? AND board = ? AND action IN (?, ?) ORDER BY id DESC LIMIT 1", target, board, kinds[0], kinds[1])
	if errors.Is(err, ErrNotFound) {
		return policy.Action{}, nil
	}
	return x, err
}

// Actions lists moderators' acts, newest first.
func (tx *Tx) Actions(w Window) ([]policy.Action, error) {
	return list(tx, reads(actions, texts), actionFields, selectAction, new(filter), "id", true, w)
}
