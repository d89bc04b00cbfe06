package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// placed is a post that the caller can read, in its thread.
type placed struct {
	store.Post
	in   store.Thread
	rule policy.Authored
}

func (v *view) placed(id int64) (p placed, err error) {
	if p.in, err = v.thread("post", id); err != nil {
		return p, err
	}
	if p.Post, err = v.tx.Post(id); err != nil {
		return p, err
	}
	p.rule = policy.Authored{ID: id, Kind: p.Kind}
	if p.ImportedAt.IsZero() && p.Actor != policy.SystemName {
		p.rule.Author, err = v.tx.Lineage(p.Actor)
	}
	return p, err
}

// EditPost replaces the text of the caller's post. The earlier texts stay in the log and the history.
func (c *Core) EditPost(ctx context.Context, call Call, in api.EditRequest) (api.Post, error) {
	return write(ctx, c, call, api.EditPost, in, posting, func(w *writer) (api.Post, error) {
		p, err := w.placed(in.ID)
		if err != nil {
			return api.Post{}, err
		}
		if err := cmp.Or(p.rule.MayEdit(w.actor), w.mayReply(p.in.Thread)); err != nil {
			return api.Post{}, err
		}
		_, err = w.once(func() (int64, error) {
			title, body := p.Title, unlessBlank(in.Body, p.Body)
			policy.Set(&title, in.Title)
			if p.Hidden || p.Erased {
				return 0, policy.HiddenError(p.ID)
			}
			if err := w.mayTalk(p.in.Thread, policy.Pace{Locked: p.in.Locked}); err != nil || title == p.Title && body == p.Body {
				return 0, err
			}
			e := entry{texts: []text{{store.TextTitle, "title", title}, {store.TextBody, "body", body}}}
			_, err := w.screened(e.words(), func() (_ int64, err error) {
				_, err = w.edit(p.ID, e)
				return p.ID, err
			})
			return p.ID, err
		})
		if err != nil {
			return api.Post{}, err
		}
		return w.post(p.ID, p.in.Thread)
	})
}

// edit makes the texts of e a post's next version. It reaches streams, and no inbox.
func (w *writer) edit(post int64, e entry) (int64, error) {
	e.action, e.target = "post.edit", target("post", post)
	id, err := w.log(e)
	if err != nil {
		return 0, err
	}
	return id, w.tx.AddChange(id, post, true)
}

// GetHistory lists the texts that a post has had.
func (c *Core) GetHistory(ctx context.Context, call Call, in api.HistoryRequest) (api.History, error) {
	return read(ctx, c, call, api.GetHistory.Name, func(v *view) (out api.History, err error) {
		if p, err := v.placed(in.ID); err != nil || v.actor.Concealed(p.Hidden, p.in.Board) {
			return out, cmp.Or(err, policy.HiddenError(in.ID))
		}
		out.Versions, out.Next, err = pageOf(source[api.Version]{
			fetch: func(w store.Window) ([]api.Version, error) { return v.tx.Versions(in.ID, w) },
			id:    func(version api.Version) int64 { return version.ID },
		}, in.Page, func(version api.Version) (api.Version, error) { return version, nil })
		return out, err
	})
}
