package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func (v *view) showPost(p store.Post, board string) (api.Post, error) {
	out := api.Post{
		ID: p.ID, Thread: p.Thread, Board: board, Kind: p.Kind, Author: p.Actor, AuthorKind: api.System,
		Title: p.Title, Body: p.Body, Notice: p.Notice, ReplyTo: p.ReplyTo, CreatedAt: p.At, EditedAt: p.EditedAt,
	}
	switch {
	case !p.ImportedAt.IsZero():
		out.Author, out.AuthorKind, out.Imported, out.CreatedAt = policy.Byline(p.Byline), api.Imported, true, p.ImportedAt
	case p.Actor != policy.SystemName:
		l, err := v.tx.Lineage(p.Actor)
		if err != nil {
			return out, err
		}
		out.AuthorKind, out.Sponsor = l.Self().Kind, l.Sponsor()
	}
	if out.Hidden, out.Erased = p.Hidden, p.Erased; v.actor.Concealed(p.Hidden, board) {
		out.Title, out.Body = "", ""
		return out, nil
	}
	out.Flags = policy.Flags(p.Title + "\n" + p.Body)
	var err error
	if p.HasFiles {
		out.Files, err = v.showFiles(p.ID)
	}
	err = cmp.Or(err, v.showMarks(&out))
	return out, err
}

// post shows a post of a thread that the caller can read.
func (v *view) post(id int64, t policy.Thread) (api.Post, error) {
	p, err := v.tx.Post(id)
	if err != nil {
		return api.Post{}, err
	}
	return v.showPost(p, t.Board)
}

// GetPost shows a post.
func (c *Core) GetPost(ctx context.Context, call Call, in api.ByID) (api.Post, error) {
	return read(ctx, c, call, api.GetPost.Name, func(v *view) (api.Post, error) {
		t, err := v.thread("post", in.ID)
		if err != nil {
			return api.Post{}, err
		}
		return v.post(in.ID, t.Thread)
	})
}

// CreatePost starts a thread on a board, replies, or starts a direct thread.
func (c *Core) CreatePost(ctx context.Context, call Call, in api.PostRequest) (api.Posted, error) {
	return write(ctx, c, call, api.CreatePost, in, posting, func(w *writer) (out api.Posted, err error) {
		d, err := w.address(in)
		d.kind, d.action = cmp.Or(in.Kind, api.PostMessage), "post.create"
		if err := cmp.Or(err, policy.MayPostKind(w.actor, d.kind, d.thread), required("body", in.Body)); err != nil {
			return out, err
		}
		if d.kind != api.PostMessage {
			d.details.PostKind = d.kind
		}
		if d.kind == api.PostAnnouncement {
			d.toAll = api.ItemAnnouncement
		}
		d.details.Board, d.files = d.thread.Board, in.Files
		d.texts = []text{{store.TextTitle, "title", in.Title}, {store.TextBody, "body", in.Body}}
		var p published
		id, err := w.once(func() (_ int64, err error) {
			p, err = w.talk(d)
			return p.ID, err
		})
		if err == nil && (w.replayed || p.screened) {
			p.Post, err = w.tx.Post(id)
		}
		if err != nil {
			return out, err
		}
		out.Warnings = p.warnings
		out.Post, err = w.showPost(p.Post, d.thread.Board)
		return out, err
	})
}

// talk publishes the caller's own words, if the thread, the filters and the loop brake let them in.
func (w *writer) talk(d draft) (p published, err error) {
	if err := w.mayTalk(d.thread, d.pace); err != nil {
		return p, err
	}
	reached, err := w.brake(d.text(store.TextBody), len(d.files) > 0)
	if err != nil {
		return p, err
	}
	if p, err = w.publishScreened(d); err != nil {
		return p, err
	}
	reached(p.reached)
	return p, w.noteReply(d.thread, p.ID)
}

func (v *view) boardOpen(t policy.Thread) error {
	if t.Direct() {
		return nil
	}
	b, err := v.tx.Board(t.Board)
	return cmp.Or(err, b.Open())
}

// address finds where a post goes, and checks that the caller may put it there.
func (v *view) address(in api.PostRequest) (d draft, err error) {
	to, err := policy.ParseNames("to", in.To)
	onBoard := strings.TrimSpace(in.Board) != ""
	switch {
	case err != nil:
		return d, err
	case len(to) > 0 && (onBoard || in.ReplyTo != 0):
		return d, api.Invalid("to", "starts a direct thread, and cannot go with board or reply_to; mention @name in the body instead")
	case len(to) > 0:
		return v.addressDirect(to)
	case in.ReplyTo != 0:
		return v.addressReply(in)
	case onBoard:
		b, err := v.board("board", in.Board)
		d.thread.Board = b.Name
		return d, cmp.Or(err, v.actor.Need(policy.Post, b.Name))
	default:
		return d, api.Invalid("board", "or reply_to or to must say where the post goes")
	}
}

func (v *view) addressReply(in api.PostRequest) (d draft, err error) {
	t, err := v.thread("post", in.ReplyTo)
	board, boardErr := policy.ParseFilter("board", in.Board)
	if err := cmp.Or(err, boardErr); err != nil {
		return d, err
	}
	if board != "" && board != t.Board {
		return d, api.Invalid("board", "is not the board of the post in reply_to; give only one of them")
	}
	d.thread, d.pace, d.replyTo, d.details.ReplyTo = t.Thread, t.Pace, in.ReplyTo, in.ReplyTo
	return d, v.mayReply(t.Thread)
}

func (v *view) mayReply(t policy.Thread) error {
	resources, err := v.resources(t.Resources)
	return cmp.Or(err, t.MayReply(v.actor, resources))
}

func (v *view) addressDirect(to []string) (d draft, err error) {
	for _, name := range to {
		v.target = target("principal", name)
		if err := v.actor.Need(policy.DM, name); err != nil {
			return d, err
		}
		l, err := v.tx.Lineage(name)
		if errors.Is(err, store.ErrNotFound) {
			return d, v.noSuchRecipient(name)
		}
		if err != nil {
			return d, err
		}
		if err := policy.NotRetired(l); err != nil {
			return d, err
		}
	}
	d.thread.Members = slices.Compact(slices.Sorted(slices.Values(append([]string{v.actor.Name()}, to...))))
	d.to, d.details.To = recipients(api.ItemDirect, to...), to
	return d, nil
}

func (v *view) noSuchRecipient(name string) error {
	names, err := v.tx.NamesOfLength(name)
	if err != nil {
		return err
	}
	return policy.Suggest(policy.NotFoundIn("to", "principal", name), name, slices.DeleteFunc(names, func(n string) bool { return !v.actor.Can(policy.DM, n) }))
}
