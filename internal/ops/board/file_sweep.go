package board

import (
	"context"
	"errors"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// objectGrace is how long an object outlives its need, so that an upload or a backup in progress finds it.
const objectGrace = time.Hour

// DropFile is the one way that a file ends. Its content follows after
// objectGrace, unless another file has the same.
func DropFile(w *engine.Writer, f policy.File, why event.Event) error {
	if _, err := w.Log(engine.Entry{Event: why, Target: event.OnFile.ID(f.ID)}); err != nil {
		return err
	}
	return w.Tx.DropFile(f, w.Now.Add(objectGrace))
}

// DoomContent has the content of a file that was dropped go at the next sweep, unless another file has the same.
func DoomContent(w *engine.Writer, f policy.File) error {
	if needed, err := w.Tx.ObjectNeeded(f.Object); err != nil || needed {
		return err
	}
	return w.Tx.PutObject(store.Object{Name: f.Object, SHA256: f.SHA256, CheckAt: w.Now, Doomed: true})
}

func unattachedFiles(v *engine.View) ([]policy.File, error) {
	return v.Tx.Unattached(v.Now.Add(-policy.UploadKeptFor), engine.DueAtOnce)
}

func expireFile(w *engine.Writer, f policy.File) error { return DropFile(w, f, &event.FileExpired{}) }

func objectsToCheck(v *engine.View) ([]store.Object, error) {
	return v.Tx.ObjectsToCheck(v.Now, false, engine.DueAtOnce)
}

// checkObject dooms a content that no file needs.
func checkObject(w *engine.Writer, o store.Object) error {
	needed, err := w.Tx.ObjectNeeded(o.Name)
	if err != nil {
		return err
	}
	o.Doomed = !needed
	if needed {
		o.CheckAt = time.Time{}
	}
	return w.Tx.PutObject(o)
}

func (f *Files) sweep(ctx context.Context, _ *engine.Engine) error {
	return errors.Join(f.RemoveAllDoomed(ctx), f.store.DropSpools(objectGrace))
}

func doomedObjects(v *engine.View) ([]store.Object, error) {
	return v.Tx.ObjectsToCheck(v.Now, true, engine.DueAtOnce)
}

// RemoveAllDoomed is RemoveDoomed until none is left.
func (f *Files) RemoveAllDoomed(ctx context.Context) error {
	for {
		doomed, err := engine.Look(ctx, f.engine, doomedObjects)
		if err != nil || len(doomed) == 0 {
			return err
		}
		if err := f.RemoveDoomed(ctx); err != nil {
			return err
		}
	}
}

// RemoveDoomed removes contents from the file store. It works outside the writer
// and briefly, so that a slow store holds nothing up.
func (f *Files) RemoveDoomed(ctx context.Context) error {
	doomed, err := engine.Look(ctx, f.engine, doomedObjects)
	if err != nil {
		return err
	}
	removed, removeErr := f.remove(ctx, doomed)
	if len(removed) == 0 {
		return removeErr
	}
	return errors.Join(removeErr, f.engine.Write(ctx, func(w *engine.Writer) error {
		for _, o := range removed {
			if err := w.Tx.DropObject(o.Name); err != nil {
				return err
			}
		}
		return nil
	}))
}

// remove gives the objects that it got through.
func (f *Files) remove(ctx context.Context, objects []store.Object) ([]store.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for i, o := range objects {
		if err := f.store.Remove(ctx, o.Name); err != nil {
			return objects[:i], err
		}
	}
	return objects, nil
}
