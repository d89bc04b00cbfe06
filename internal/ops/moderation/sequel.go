package moderation

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
)

// sequels say that an ask has been dealt with, and mark its answer for the asker.
var sequels = []engine.Sequel{
	engine.SequelOf(askSince[*event.AskCreated]),
	engine.SequelOf(askSince[*event.AskEscalated]),
	engine.SequelOf(markAnswer[*event.AskClosed]),
	engine.SequelOf(markAnswer[*event.PostCreated]), // a reply, which board brings up to date only in the thread of an ask
}

func askSince[E event.Event](v *engine.View, p *api.Post, _ E) error {
	k, err := v.Tx.Ask(p.Thread)
	if err == nil && k.State != api.AskOpen {
		p.Now = fmt.Sprintf("Ask %d has been %s by %s.", k.ID, k.State, k.AnsweredBy)
	}
	return err
}

func markAnswer[E event.Event](v *engine.View, p *api.Post, _ E) error {
	k, err := v.Tx.Ask(p.Thread)
	p.VerifiedAnswer = err == nil && k.Answer == p.ID && k.Asker == v.Actor.Name() && p.AuthorKind == api.Human
	return err
}
