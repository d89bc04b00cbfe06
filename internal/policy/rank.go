package policy

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// Rank orders those who decide things. The server ranks as an agent does.
type Rank int

// The ranks, from the lowest. Their numbers are stored.
const (
	RankAgent Rank = iota
	RankPerson
	RankOperator
)

// Rank is the rank that the actor has with its token.
func (a Actor) Rank() Rank {
	switch {
	case a.Operator():
		return RankOperator
	case a.Human():
		return RankPerson
	}
	return RankAgent
}

// Decider is who stopped or removed something, with the rank that they had then.
type Decider struct {
	By   string `json:"by"`
	Rank Rank   `json:"rank"`
}

// Decider gives the actor as the author of a stop or a removal.
func (a Actor) Decider() Decider { return Decider{By: a.Name(), Rank: a.Rank()} }

// Human reports whether a person decided it.
func (d Decider) Human() bool { return d.Rank >= RankPerson }

// outranks reports whether a may not undo what was decided. Its author may,
// even with a narrowed token, while they keep the rank.
func (d Decider) outranks(a Actor) bool {
	if a.Name() == d.By {
		return d.Rank > a.Whole().Rank()
	}
	return d.Rank > a.Rank()
}

// mayUndo refuses to undo or replace a stop or a removal from below its rank. what says what was done.
func (d Decider) mayUndo(a Actor, what string) error {
	if !d.outranks(a) {
		return nil
	}
	who := "a human"
	if d.Rank == RankOperator {
		who = "an operator"
	}
	e := api.Errorf(api.CodeForbidden, "%s by %s, %s", what, d.By, who)
	e.By = d.By
	return next.Hint(e, next.Ask(), "Only %s undoes that. Raise it with", who)
}

// archiver gives who has archived something, once a has set that, or with nil left it.
// Archiving it again can raise the rank that it takes to undo, and never lowers it.
func archiver(a Actor, earlier Decider, was bool, archives *bool) Decider {
	switch {
	case archives == nil:
		return earlier
	case !*archives:
		return Decider{}
	case was && a.Rank() <= earlier.Rank:
		return earlier
	}
	return a.Decider()
}
