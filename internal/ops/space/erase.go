package space

import (
	"context"
	"errors"
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/moderation"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// One write erases about this much. It yields to a stop only so often, so it must be short.
const (
	eventsPerWrite = 128
	bytesPerWrite  = 256 << 10
	filesPerWrite  = 16
)

// eraser does what wiping and retention share.
type eraser struct{ scrubber *moderation.Scrubber }

// erasure is one write's worth of events whose texts are to go. It is gathered outside the writer, which then only stores it.
type erasure struct {
	events []store.Event // with only the digests of their texts
	posts  []int64
	files  []int64
	bytes  int
}

func (x *erasure) full() bool {
	return len(x.events) >= eventsPerWrite || x.bytes >= bytesPerWrite || len(x.files) >= filesPerWrite
}

// add takes an event with all of its texts, the server's too, and a post with its files.
func (x *erasure) add(v *engine.View, e store.Event) error {
	hasWords := slices.ContainsFunc(e.Texts, func(t ledger.Text) bool { return !t.Erased() })
	if !hasWords || slices.ContainsFunc(x.events, func(taken store.Event) bool { return taken.ID == e.ID }) {
		return nil
	}
	for i, t := range e.Texts {
		x.bytes += len(t.Body)
		e.Texts[i] = ledger.Text{Name: t.Name, Hash: t.Digest()}
	}
	x.events = append(x.events, e)
	if e.Action == event.Action(&event.FileUploaded{}) {
		x.files = append(x.files, e.ID)
		return nil
	}
	files, isPost, err := v.Tx.FileIDsOf(e.ID)
	if err != nil || !isPost {
		return err
	}
	x.posts = append(x.posts, e.ID)
	return x.addByID(v, files...)
}

func (x *erasure) addByID(v *engine.View, ids ...int64) error {
	for _, id := range ids {
		e, err := v.Tx.Event(id)
		if err != nil {
			return err
		}
		if err := x.add(v, e); err != nil {
			return err
		}
	}
	return nil
}

// store erases, and logs that it did, so that the log still verifies.
func (x *erasure) store(w *engine.Writer, target event.Target) error {
	if len(x.events) == 0 {
		return nil
	}
	erased := &event.TextsErased{}
	for _, e := range x.events {
		erased.Events = append(erased.Events, e.ID)
	}
	if _, err := w.Log(engine.Entry{Event: erased, Target: target}); err != nil {
		return err
	}
	for _, id := range x.files {
		if err := eraseFile(w, id); err != nil {
			return err
		}
	}
	changes := make([]store.Change, len(x.posts))
	for i, post := range x.posts {
		changes[i] = store.Change{ID: w.TakeID(), Post: post}
	}
	if err := w.Tx.MarkAllErased(changes); err != nil {
		return err
	}
	onlyTalk := !slices.ContainsFunc(x.events, func(e store.Event) bool { return !policy.OnlyTalk(e.Action) })
	return w.Tx.ReplaceTexts(x.events, onlyTalk)
}

func eraseFile(w *engine.Writer, id int64) error {
	f, err := w.Tx.File(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := board.DropFile(w, f, &event.FileErased{}); err != nil {
		return err
	}
	return board.DoomContent(w, f)
}

// shrink gives back the room that erasing has freed.
func shrink(ctx context.Context, e *engine.Engine) error {
	for more := true; more; {
		err := e.WriteLast(ctx, func(w *engine.Writer) (err error) {
			more, err = w.Tx.Shrink()
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
