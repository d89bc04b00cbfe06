package moderation

import (
	"errors"
	"maps"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/storage/store"
)

// erasing prepares to erase an event's texts. For a post that means every version, and its files.
func erasing(v *engine.View, in api.ActionRequest) (order, error) {
	if err := policy.InCharge.Check(v.Actor); err != nil {
		return order{}, err
	}
	e, err := v.Tx.Event(in.Post)
	if err == nil && !v.Actor.Stewards(e.Space) {
		err = store.ErrNotFound
	}
	if err != nil {
		return order{}, engine.Missing(err, "event", in.Post)
	}
	id, err := v.Tx.EditedPost(e.ID)
	if errors.Is(err, store.ErrNotFound) {
		id = e.ID
	} else if err != nil {
		return order{}, err
	}
	o := order{carryOut: func(w *engine.Writer, _ int64) error { return erase(w, id) }}
	p, err := board.Load(v, id)
	if !errors.Is(err, store.ErrNotFound) {
		o.Action = actionOn(p, api.ActErase)
		return o, err
	}
	o.Action.Action = api.Action{Action: api.ActErase, Target: string(event.OnEvent.ID(id))}
	if e.Token != 0 {
		o.Subject = e.Actor
	}
	return o, nil
}

func erase(w *engine.Writer, id int64) error {
	holders, files, err := partsOf(w.View, id)
	if err != nil {
		return err
	}
	changed := map[int64]bool{}
	for _, f := range files {
		changed[f.Post] = true
		if err := eraseFile(w, f); err != nil {
			return err
		}
	}
	erased := map[int64]bool{}
	for _, holder := range holders {
		if err := eraseTexts(w, holder, erased); err != nil {
			return err
		}
	}
	if len(erased) == 0 {
		return next.Hint(api.Errorf(api.CodeConflict, "event %d has no text left to erase", id), next.ReadLog(""), "Find the event that has it with")
	}
	if _, err := w.Log(engine.Entry{Event: &event.TextsErased{Events: slices.Sorted(maps.Keys(erased))}, Target: event.OnEvent.ID(id)}); err != nil {
		return err
	}
	maps.Copy(changed, erased)
	for _, post := range slices.Sorted(maps.Keys(changed)) {
		if err := noteErased(w, post, erased[post]); err != nil {
			return err
		}
	}
	return nil
}

// partsOf gives the events that hold the texts of an event, its versions and its files, and those files.
func partsOf(v *engine.View, id int64) (holders []int64, files []policy.File, err error) {
	versions, err := v.Tx.Versions(id, engine.Everything)
	if err != nil {
		return nil, nil, err
	}
	if files, err = v.Tx.FilesOf(id); err != nil {
		return nil, nil, err
	}
	switch itself, err := v.Tx.File(id); {
	case err == nil:
		files = append(files, itself)
	case !errors.Is(err, store.ErrNotFound):
		return nil, nil, err
	}
	holders = []int64{id}
	for _, version := range versions {
		holders = append(holders, version.ID)
	}
	for _, f := range files {
		holders = append(holders, f.ID)
	}
	return holders, files, nil
}

// eraseTexts leaves the server's own words. It also erases the copies that later changes to the same thing made.
func eraseTexts(w *engine.Writer, id int64, erased map[int64]bool) error {
	e, err := w.Tx.Event(id)
	if err != nil {
		return err
	}
	for _, t := range e.Texts {
		if t.Erased() || !policy.Erasable(t.Name) {
			continue
		}
		copies := []int64{id}
		if policy.RepeatsItsTexts(event.Target(e.Target)) {
			if copies, err = w.Tx.Copies(e.Target, t.Name, t.Body); err != nil {
				return err
			}
		}
		for _, holder := range copies {
			space, err := w.Tx.SpaceOfEvent(holder)
			if err != nil {
				return err
			}
			if !w.Actor.Stewards(space) {
				continue
			}
			erased[holder] = true
			if err := eraseText(w, holder, t.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func eraseText(w *engine.Writer, id int64, name string) error {
	e, err := w.Tx.Event(id)
	if err != nil {
		return err
	}
	for _, t := range e.Texts {
		if t.Name == name {
			return w.Tx.EraseText(id, name, t.Digest())
		}
	}
	return nil
}

// noteErased has streams and the search index look at an event afresh, if it is a post.
func noteErased(w *engine.Writer, id int64, lostItsText bool) error {
	p, err := w.Tx.Post(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := termsMayGo(w.View, p); err != nil {
		return err
	}
	change, err := w.Log(engine.Entry{Event: &event.PostErased{}, Target: event.OnPost.ID(id)})
	if err != nil {
		return err
	}
	if lostItsText {
		if err := w.Tx.MarkErased(id); err != nil {
			return err
		}
	}
	if err := w.Tx.AddChange(change, id, false); err != nil {
		return err
	}
	return w.Tx.CloseReports(id)
}

// eraseFile ends a file and every other with its content, which goes at the next sweep. A steward leaves those that are not of its space.
func eraseFile(w *engine.Writer, f policy.File) error {
	same, err := w.Tx.FilesWith(f.Object)
	if err != nil {
		return err
	}
	for _, other := range same {
		if other.ID != f.ID && !w.Actor.InChargeOf(other.Uploader) {
			continue
		}
		if err := fileMayGo(w.View, other); err != nil {
			return err
		}
		if err := board.DropFile(w, other, &event.FileErased{}); err != nil {
			return err
		}
	}
	return board.DoomContent(w, f)
}

func fileMayGo(v *engine.View, f policy.File) error {
	if f.Post == 0 {
		return nil
	}
	p, err := v.Tx.Post(f.Post)
	if err != nil {
		return err
	}
	return termsMayGo(v, p)
}
