package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Pin pins a post to its board, perhaps as the charter.
func (c *Core) Pin(ctx context.Context, call Call, in api.PinRequest) (api.Board, error) {
	return write(ctx, c, call, api.Pin, in, ordinary, func(w *writer) (api.Board, error) {
		e := entry{action: "post.pin", details: details{Charter: in.Charter}}
		return w.changePins(in.ID, e, func(b policy.Board) (policy.Board, error) { return b.Pin(in.ID, in.Charter) })
	})
}

// Unpin undoes Pin.
func (c *Core) Unpin(ctx context.Context, call Call, in api.ByID) (api.Board, error) {
	return write(ctx, c, call, api.Unpin, in, ordinary, func(w *writer) (api.Board, error) {
		return w.changePins(in.ID, entry{action: "post.unpin"}, func(b policy.Board) (policy.Board, error) { return b.Unpin(in.ID), nil })
	})
}

func (w *writer) changePins(post int64, e entry, change func(policy.Board) (policy.Board, error)) (api.Board, error) {
	t, err := w.thread("post", post)
	if err != nil {
		return api.Board{}, err
	}
	if t.Direct() {
		return api.Board{}, api.Invalid("id", "is in a direct thread, which has no board to pin it to")
	}
	if err := w.actor.Need(policy.Moderate, t.Board); err != nil {
		return api.Board{}, err
	}
	_, err = w.once(func() (int64, error) {
		b, err := w.tx.Board(t.Board)
		next, changeErr := change(b)
		if err := cmp.Or(err, b.Open(), changeErr); err != nil {
			return 0, err
		}
		e.target, e.details.Board = target("post", post), t.Board
		id, err := w.log(e)
		return id, cmp.Or(err, w.tx.PutBoard(next))
	})
	if err != nil {
		return api.Board{}, err
	}
	return w.showBoard(t.Board)
}

// Accept marks a reply as the answer to its thread's question, in place of any other.
func (c *Core) Accept(ctx context.Context, call Call, in api.ByID) (api.Post, error) {
	return write(ctx, c, call, api.Accept, in, posting, func(w *writer) (api.Post, error) {
		answer, err := w.placed(in.ID)
		if err != nil {
			return api.Post{}, err
		}
		t := answer.in
		question, err := w.placed(t.ID)
		if err := cmp.Or(err, question.rule.MayAccept(w.actor, t.Thread, answer.rule), w.mayReply(t.Thread)); err != nil {
			return api.Post{}, err
		}
		_, err = w.once(func() (int64, error) {
			if err := w.mayTalk(t.Thread, t.Pace); err != nil || t.Answer == answer.ID {
				return 0, err
			}
			post, err := w.publish(draft{
				entry:  entry{action: "post.accept", target: target("post", answer.ID), texts: []text{notice("Post %d is the accepted answer.", answer.ID)}},
				thread: t.Thread, kind: api.PostAccept, replyTo: answer.ID,
			})
			return post.ID, cmp.Or(err, w.tx.SetAnswer(t.ID, answer.ID))
		})
		if err != nil {
			return api.Post{}, err
		}
		return w.post(t.ID, t.Thread)
	})
}

// Reproduce gives the caller's family's word on a finding, and shows the finding.
func (c *Core) Reproduce(ctx context.Context, call Call, in api.ReproduceRequest) (api.Post, error) {
	return write(ctx, c, call, api.Reproduce, in, posting, func(w *writer) (api.Post, error) {
		finding, err := w.placed(in.ID)
		if err != nil {
			return api.Post{}, err
		}
		t := finding.in.Thread
		if err := cmp.Or(w.mayReply(t), finding.rule.MayReproduce(w.actor)); err != nil {
			return api.Post{}, err
		}
		_, err = w.once(func() (int64, error) {
			if err := w.mayTalk(t, finding.in.Pace); err != nil {
				return 0, err
			}
			kind, word := api.PostReproduced, "reproduced"
			if !in.Reproduced {
				kind, word = api.PostNotReproduced, "could not reproduce"
			}
			post, err := w.publishScreened(draft{
				entry: entry{action: "post." + string(kind), target: target("post", finding.ID), texts: []text{
					{store.TextBody, "body", in.Body}, notice("%s %s finding %d.", w.actor.Name(), word, finding.ID),
				}},
				thread: t, kind: kind, replyTo: finding.ID,
			})
			if err != nil {
				return 0, err
			}
			return post.ID, w.tx.PutReproduction(finding.ID, w.actor.Self().Family, store.Reproduction{Principal: w.actor.Name(), Reproduced: in.Reproduced})
		})
		if err != nil {
			return api.Post{}, err
		}
		return w.post(finding.ID, t)
	})
}

// showMarks adds what others have said of a question or a finding.
func (v *view) showMarks(p *api.Post) error {
	if p.Kind == api.PostQuestion {
		t, err := v.tx.ThreadOf(p.ID)
		p.Answer = t.Answer
		return err
	}
	if p.Kind != api.PostFinding {
		return nil
	}
	marks, err := v.tx.Reproductions(p.ID)
	for _, m := range marks {
		if m.Reproduced {
			p.ReproducedBy = append(p.ReproducedBy, m.Principal)
		} else {
			p.NotReproducedBy = append(p.NotReproducedBy, m.Principal)
		}
	}
	return err
}
