package board

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var editPost = &engine.Op[api.EditRequest, api.Post, Located]{
	Route: api.EditPost, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk,
	Authorize: func(v *engine.View, in api.EditRequest) (Located, error) {
		p, err := Locate(v, in.ID)
		if err != nil {
			return p, err
		}
		if err := p.Authored.MayEdit(v.Actor); err != nil {
			return p, err
		}
		return p, mayReply(v, p.In.Thread)
	},
	MayApply: func(v *engine.View, _ api.EditRequest, p Located) error {
		return MayTalk(v, p.In.Thread, policy.Pace{Locked: p.In.Locked})
	},
	Apply: func(w *engine.Writer, in api.EditRequest, p Located) (int64, error) {
		if p.Hidden || p.Erased {
			return 0, policy.HiddenError(p.ID)
		}
		if err := policy.SameVersion(p.ID, p.Version, in.Version); err != nil {
			return 0, err
		}
		if strings.TrimSpace(in.Body) == "" && in.Title == nil {
			return 0, api.Invalid("body", "cannot be empty")
		}
		title, body := p.Title, policy.UnlessBlank(in.Body, p.Body)
		if in.Title != nil {
			title = *in.Title
		}
		if title == p.Title && body == p.Body {
			return 0, nil
		}
		return p.ID, Edit(w, p.ID, p.In.Board, engine.Entry{
			Space: p.In.In(w.Actor.Self().Spaces),
			Event: &event.PostEdited{},
			Texts: event.Texts{event.Said(event.TextTitle, "title", title), event.Said(event.TextBody, "body", body)},
		})
	},
	Show: func(v *engine.View, _ api.EditRequest, p Located) (api.Post, error) {
		return ShowPost(v, p.ID, p.In.Thread)
	},
}

var getHistory = &engine.Op[api.HistoryRequest, api.History, Located]{
	Route: api.GetHistory, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.HistoryRequest) (Located, error) {
		p, err := Locate(v, in.ID)
		if err == nil && v.Actor.Concealed(p.Hidden, p.In.Thread) {
			return p, policy.HiddenError(in.ID)
		}
		return p, err
	},
	Show: func(v *engine.View, in api.HistoryRequest, p Located) (out api.History, err error) {
		out.Versions, out.Next, err = engine.List[api.Version, api.Version]{
			Fetch: func(w store.Window) ([]api.Version, error) { return v.Tx.Versions(p.ID, w) },
			ID:    func(version api.Version) int64 { return version.ID },
			Show:  engine.AsIs[api.Version],
		}.Page(in.Page)
		return out, err
	},
}

// Edit makes an entry's texts the next version of a post on a board. The earlier
// ones stay in the log and the history. It reaches streams, and no inbox.
func Edit(w *engine.Writer, post int64, board string, e engine.Entry) error {
	screened, err := w.Screen(e.Texts, policy.Place{Board: board, Post: true})
	if err != nil {
		return err
	}
	e.Target = event.OnPost.ID(post)
	id, err := w.LogScreened(e, screened)
	if err != nil {
		return err
	}
	raiseIfSuspect(w, post, screened)
	return w.Tx.AddChange(id, post, true)
}
