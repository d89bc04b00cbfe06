package core

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

// erasing prepares to erase an event's texts. For a post that means every version, and its files.
func (w *writer) erasing(in api.ActionRequest) (s sanction, err error) {
	if err := w.actor.NeedOperator(); err != nil {
		return s, err
	}
	event, err := w.tx.Event(in.Post)
	if event, err = found(event, err, "event", in.Post); err != nil {
		return s, err
	}
	id := event.ID
	if edited, err := w.tx.EditedPost(id); err == nil {
		id = edited
	} else if !errors.Is(err, store.ErrNotFound) {
		return s, err
	}
	s.Action.Action = api.Action{Action: api.ActErase, Target: target("event", id)}
	if event.Token != 0 {
		s.Subject = event.Actor
	}
	if p, err := w.placed(id); err == nil {
		s.Action = p.action(api.ActErase)
	} else if api.CodeOf(err) != api.CodeNotFound {
		return s, err
	}
	s.apply = func(int64) error { return w.erase(id) }
	return s, nil
}

func (w *writer) erase(id int64) error {
	events := []int64{id}
	versions, err := w.tx.Versions(id, everything)
	files, filesErr := w.tx.FilesOf(id)
	if f, fileErr := w.tx.File(id); fileErr == nil {
		files = append(files, f)
	} else if !errors.Is(fileErr, store.ErrNotFound) {
		filesErr = fileErr
	}
	if err := cmp.Or(err, filesErr); err != nil {
		return err
	}
	for _, version := range versions {
		events = append(events, version.ID)
	}
	changed := map[int64]bool{}
	for _, f := range files {
		events, changed[f.Post] = append(events, f.ID), true
		if err := w.eraseFile(f); err != nil {
			return err
		}
	}
	erased := map[int64]bool{}
	for _, event := range events {
		if err := w.eraseTexts(event, erased); err != nil {
			return err
		}
	}
	if len(erased) == 0 {
		return api.Errorf(api.CodeConflict, "event %d has no text left to erase", id).WithHint("Find the event that has it with: commons log")
	}
	maps.Copy(changed, erased)
	if _, err := w.log(entry{action: ledger.ActionErase, target: target("event", id), details: details{Erased: slices.Sorted(maps.Keys(erased))}}); err != nil {
		return err
	}
	for _, post := range slices.Sorted(maps.Keys(changed)) {
		if err := w.noteErased(post, erased[post]); err != nil {
			return err
		}
	}
	return nil
}

// eraseTexts leaves the server's notice. It also erases the copies that later changes to the same thing made.
func (w *writer) eraseTexts(id int64, erased map[int64]bool) error {
	event, err := w.tx.Event(id)
	if err != nil {
		return err
	}
	for _, t := range event.Texts {
		if t.Erased() || t.Name == store.TextNotice || t.Name == store.TextByline {
			continue
		}
		copies := []int64{id}
		if kind, _, _ := strings.Cut(event.Target, ":"); slices.Contains([]string{"proposal", "principal", "resource", "board"}, kind) {
			if copies, err = w.tx.Copies(event.Target, t.Name, t.Body); err != nil {
				return err
			}
		}
		for _, holder := range copies {
			if erased[holder] = true; err == nil {
				err = w.eraseText(holder, t.Name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) eraseText(id int64, name string) error {
	event, err := w.tx.Event(id)
	for _, t := range event.Texts {
		if t.Name == name {
			return w.tx.EraseText(id, name, t.Digest())
		}
	}
	return err
}

// noteErased has streams and the search index look at an event afresh, if it is a post.
func (w *writer) noteErased(id int64, erased bool) error {
	p, err := w.tx.Post(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err := cmp.Or(err, w.termsMayGo(p)); err != nil {
		return err
	}
	change, err := w.log(entry{action: "post.erase", target: target("post", id)})
	if err == nil && erased {
		err = w.tx.MarkErased(id)
	}
	return cmp.Or(err, w.tx.AddChange(change, id, false), w.tx.CloseReports(id))
}

// eraseFile ends a file and every other with its content, which goes at the next sweep.
func (w *writer) eraseFile(f policy.File) error {
	same, err := w.tx.FilesWith(f.Object)
	for _, f := range same {
		if err == nil && f.Post != 0 {
			var p store.Post
			if p, err = w.tx.Post(f.Post); err == nil {
				err = w.termsMayGo(p)
			}
		}
		if err == nil {
			err = w.dropFile(f, entry{action: "file.erase"})
		}
	}
	return cmp.Or(err, w.tx.PutObject(store.Object{Name: f.Object, SHA256: f.SHA256, CheckAt: w.now, Doomed: true}))
}

// scrubSoon removes what an erasure leaves outside the tables. What is in the way
// only delays that: the index catches up by itself, and timed work tries the rest again.
func (c *Core) scrubSoon(ctx context.Context) {
	head, err := look(ctx, c, func(v *view) (store.Head, error) { return v.tx.Head() })
	indexing, cancel := context.WithTimeout(ctx, 5*indexPatience)
	defer cancel()
	if err == nil && !c.index.Await(indexing, head.LastID) {
		err = errors.New("the search index is behind")
	}
	c.unscrubbed.Store(true)
	if err := errors.Join(err, c.removeDoomed(ctx), c.scrub(ctx)); err != nil {
		c.logger.WarnContext(ctx, "erased text may still be on disk, and will be scrubbed shortly", "error", err)
	}
}

func (c *Core) scrub(ctx context.Context) error {
	if !c.unscrubbed.Swap(false) {
		return nil
	}
	err := c.db.Scrub(ctx)
	if err != nil {
		c.unscrubbed.Store(true)
	}
	return err
}
