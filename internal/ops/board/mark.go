package board

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// accept marks a reply as the answer to its thread's question, in place of any other.
var accept = &engine.Op[api.ByID, api.Post, Located]{
	Route: api.Accept, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.ByID) (Located, error) {
		answer, err := Locate(v, in.ID)
		if err != nil {
			return answer, err
		}
		question, err := locateIn(v, answer.In, answer.In.ID)
		if err != nil {
			return answer, err
		}
		if err := question.Authored.MayAccept(v.Actor, answer.In.Thread, answer.Authored); err != nil {
			return answer, err
		}
		return answer, mayReply(v, answer.In.Thread)
	},
	MayApply: func(v *engine.View, _ api.ByID, answer Located) error {
		return MayTalk(v, answer.In.Thread, answer.In.Pace)
	},
	Apply: func(w *engine.Writer, _ api.ByID, answer Located) (int64, error) {
		t := answer.In
		if t.Answer == answer.ID {
			return 0, nil
		}
		post, err := Publish(w, Draft{
			Event: &event.AnswerAccepted{}, Target: event.OnPost.ID(answer.ID),
			Texts:  event.Texts{event.Notice("Post %d is the accepted answer.", answer.ID)},
			Thread: t.Thread, Kind: api.PostAccept, ReplyTo: answer.ID,
		})
		if err != nil {
			return 0, err
		}
		return post.ID, w.Tx.SetAnswer(t.ID, answer.ID)
	},
	Show: func(v *engine.View, _ api.ByID, answer Located) (api.Post, error) {
		return ShowPost(v, answer.In.ID, answer.In.Thread)
	},
}

// reproduce gives the caller's family's word on a finding, and shows the finding.
var reproduce = &engine.Op[api.ReproduceRequest, api.Post, Located]{
	Route: api.Reproduce, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.ReproduceRequest) (Located, error) {
		finding, err := Locate(v, in.ID)
		if err != nil {
			return finding, err
		}
		if err := mayReply(v, finding.In.Thread); err != nil {
			return finding, err
		}
		return finding, finding.Authored.MayReproduce(v.Actor)
	},
	Apply: func(w *engine.Writer, in api.ReproduceRequest, finding Located) (int64, error) {
		if err := MayTalk(w.View, finding.In.Thread, finding.In.Pace); err != nil {
			return 0, err
		}
		d := Draft{Target: event.OnPost.ID(finding.ID), Thread: finding.In.Thread, ReplyTo: finding.ID}
		word := "reproduced"
		if in.Reproduced {
			d.Event, d.Kind = &event.FindingReproduced{}, api.PostReproduced
		} else {
			d.Event, d.Kind, word = &event.FindingNotReproduced{}, api.PostNotReproduced, "could not reproduce"
		}
		me := w.Actor.Self()
		d.Texts = event.Texts{event.Said(event.TextBody, "body", in.Body), event.Notice("%s %s finding %d.", me.Name, word, finding.ID)}
		post, err := Publish(w, d)
		if err != nil {
			return 0, err
		}
		return post.ID, w.Tx.PutReproduction(finding.ID, me.Family, store.Reproduction{Principal: me.Name, Reproduced: in.Reproduced})
	},
	Show: func(v *engine.View, _ api.ReproduceRequest, finding Located) (api.Post, error) {
		return ShowPost(v, finding.ID, finding.In.Thread)
	},
}
