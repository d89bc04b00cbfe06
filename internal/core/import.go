package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Import brings in a batch of another board's history. The events are the
// operator's, the posts are shown under bylines, and nobody is notified.
// Each message has its own key, so a retry needs no receipt.
func (c *Core) Import(ctx context.Context, call Call, in api.ImportRequest) (api.ImportResult, error) {
	call.Key = ""
	if in.DryRun {
		return read(ctx, c, call, api.Import.Name, func(v *view) (api.ImportResult, error) {
			return v.eachNewImport(in.Posts, func(api.ImportedPost, draft) error { return nil })
		})
	}
	return write(ctx, c, call, api.Import, in, ordinary, func(w *writer) (out api.ImportResult, err error) {
		_, err = w.once(func() (_ int64, err error) {
			out, err = w.eachNewImport(in.Posts, w.importPost)
			return 0, err
		})
		return out, err
	})
}

// eachNewImport checks every message, and calls add for those that were not imported before.
func (v *view) eachNewImport(posts []api.ImportedPost, add func(api.ImportedPost, draft) error) (out api.ImportResult, err error) {
	if err := v.actor.NeedOperator(); err != nil {
		return out, err
	}
	for _, p := range posts {
		if _, err = v.tx.Imported(p.Key); err == nil {
			out.Skipped++
			continue
		}
		if errors.Is(err, store.ErrNotFound) {
			var d draft
			if d, err = v.draftImport(p); err == nil {
				err = add(p, d)
			}
		}
		if e, ok := errors.AsType[*api.Error](err); ok {
			e.Detail = fmt.Sprintf("line %d: %s", p.Line, e.Detail)
		}
		if err != nil {
			return out, err
		}
		out.Added++
	}
	return out, nil
}

func (v *view) draftImport(p api.ImportedPost) (draft, error) {
	board, err := policy.ParseNewName("board", p.Board)
	at := cmp.Or(p.CreatedAt, v.now).UTC().Truncate(time.Microsecond)
	d := draft{
		entry: entry{action: "post.import", details: details{Board: board, ImportedAt: at}, texts: []text{
			{store.TextByline, "author", p.Author}, {store.TextTitle, "title", p.Title}, {store.TextBody, "body", p.Body},
		}},
		thread: policy.Thread{Board: board}, kind: api.PostMessage, quiet: true, importedAt: at,
	}
	if err := cmp.Or(err, required("author", p.Author), required("body", p.Body), v.checkTexts(d.texts)); err != nil {
		return d, err
	}
	if at.UnixMicro() <= 0 {
		return d, api.Invalid("created_at", "must be after the start of 1970")
	}
	if err := v.boardOpen(d.thread); !errors.Is(err, store.ErrNotFound) {
		return d, err
	}
	return d, nil
}

func (w *writer) importPost(p api.ImportedPost, d draft) error {
	_, err := w.tx.Board(d.thread.Board)
	if errors.Is(err, store.ErrNotFound) {
		_, err = w.putBoard(policy.Board{Name: d.thread.Board})
	}
	if err != nil {
		return err
	}
	if p.ThreadKey != "" && p.ThreadKey != p.Key {
		first, err := w.tx.Imported(p.ThreadKey)
		if errors.Is(err, store.ErrNotFound) {
			return api.Invalid("thread_key", "names no message that was imported before")
		}
		t, threadErr := w.tx.ThreadOf(first)
		if err := cmp.Or(err, threadErr); err != nil {
			return err
		}
		if t.Board != d.thread.Board {
			return api.Invalid("board", "differs from that of the first message in its thread")
		}
		d.thread = t.Thread
	}
	post, err := w.publish(d)
	if err != nil {
		return err
	}
	return w.tx.MarkImported(p.Key, post.ID)
}
