package board

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// importPosts brings in a batch of another board's history. The events are the
// operator's, the posts are shown under bylines, and nobody is notified.
// Each message has its own key, so a repeat adds nothing.
var importPosts = &engine.Op[api.ImportRequest, api.ImportResult, *api.ImportResult]{
	Route: api.Import, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges, Repeatable: true,
	Authorize: func(*engine.View, api.ImportRequest) (*api.ImportResult, error) { return new(api.ImportResult), nil },
	Settled:   func(in api.ImportRequest, _ *api.ImportResult) bool { return in.DryRun },
	Apply: func(w *engine.Writer, in api.ImportRequest, done *api.ImportResult) (_ int64, err error) {
		*done, err = eachNew(w.View, in.Posts, func(p api.ImportedPost, d Draft) error { return importPost(w, p, d) })
		return 0, err
	},
	Show: func(v *engine.View, in api.ImportRequest, done *api.ImportResult) (api.ImportResult, error) {
		if !in.DryRun {
			return *done, nil
		}
		return eachNew(v, in.Posts, func(_ api.ImportedPost, d Draft) error {
			_, err := v.Screen(d.Texts, policy.Place{Board: d.Thread.Board, Post: true})
			return err
		})
	},
}

// eachNew calls take for each message that was not imported before, and names the line of one that is refused.
func eachNew(v *engine.View, posts []api.ImportedPost, take func(api.ImportedPost, Draft) error) (out api.ImportResult, err error) {
	takeNew := func(p api.ImportedPost) error {
		d, err := draftImport(v, p)
		if err != nil {
			return err
		}
		return take(p, d)
	}
	for _, p := range posts {
		_, err := v.Tx.Imported(p.Key)
		if err == nil {
			out.Skipped++
			continue
		}
		if !errors.Is(err, store.ErrNotFound) {
			return out, err
		}
		if err := takeNew(p); err != nil {
			return out, onLine(p.Line, err)
		}
		out.Added++
	}
	return out, nil
}

func onLine(line int, err error) error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		e.Detail = fmt.Sprintf("line %d: %s", line, e.Detail)
	}
	return err
}

func draftImport(v *engine.View, p api.ImportedPost) (Draft, error) {
	name, err := v.NewName("board", p.Board)
	if err != nil {
		return Draft{}, err
	}
	if err := policy.Required("author", p.Author); err != nil {
		return Draft{}, err
	}
	if err := policy.Required("body", p.Body); err != nil {
		return Draft{}, err
	}
	at := cmp.Or(p.CreatedAt, v.Now).UTC().Truncate(time.Microsecond)
	if at.UnixMicro() <= 0 {
		return Draft{}, api.Invalid("created_at", "must be after the start of 1970")
	}
	b, err := v.Tx.Board(name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Draft{}, err
	}
	return Draft{
		Event: &event.PostImported{Posted: event.Posted{Board: name}, WrittenAt: at},
		Texts: event.Texts{
			event.Said(event.TextByline, "author", p.Author),
			event.Said(event.TextTitle, "title", p.Title),
			event.Said(event.TextBody, "body", p.Body),
		},
		Thread: policy.Thread{Board: name}, Kind: api.PostMessage, Quiet: true, importedAt: at,
	}, b.Open()
}

func importPost(w *engine.Writer, p api.ImportedPost, d Draft) error {
	_, err := w.Tx.Board(d.Thread.Board)
	if errors.Is(err, store.ErrNotFound) {
		_, err = Put(w, policy.Board{}, policy.Board{Name: d.Thread.Board})
	}
	if err != nil {
		return err
	}
	if p.ThreadKey != "" && p.ThreadKey != p.Key {
		if d.Thread, err = importedThread(w.View, p.ThreadKey, d.Thread.Board); err != nil {
			return err
		}
	}
	post, err := Publish(w, d)
	if err != nil {
		return err
	}
	return w.Tx.MarkImported(p.Key, post.ID)
}

func importedThread(v *engine.View, key, board string) (policy.Thread, error) {
	first, err := v.Tx.Imported(key)
	if errors.Is(err, store.ErrNotFound) {
		return policy.Thread{}, api.Invalid("thread_key", "names no message that was imported before")
	}
	if err != nil {
		return policy.Thread{}, err
	}
	t, err := v.Tx.ThreadOf(first)
	if err != nil {
		return policy.Thread{}, err
	}
	if t.Board != board {
		return policy.Thread{}, api.Invalid("board", "differs from that of the first message in its thread")
	}
	return t.Thread, nil
}
