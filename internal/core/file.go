package core

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

// objectGrace is how long an object outlives its need, so that an upload or a backup in progress finds it.
const objectGrace = time.Hour

// file loads a file whose post the caller can read. One on no post is for operators alone.
func (v *view) file(id int64) (policy.File, error) {
	f, err := v.tx.File(id)
	if f, err = found(f, err, "file", id); err != nil || v.actor.Operator() {
		return f, err
	}
	p, err := v.placed(f.Post)
	if api.CodeOf(err) == api.CodeNotFound || err == nil && v.actor.Concealed(p.Hidden, p.in.Board) {
		err = policy.NotFound("file", id)
	}
	if err != nil {
		return policy.File{}, err
	}
	return f, nil
}

// GetFile describes a file.
func (c *Core) GetFile(ctx context.Context, call Call, in api.ByID) (api.File, error) {
	f, err := read(ctx, c, call, api.GetFile.Name, func(v *view) (policy.File, error) { return v.file(in.ID) })
	return f.File, err
}

// OpenFile opens a file's content, which the caller must close. It is the
// uploader's, and must never be served as anything that a browser would run.
func (c *Core) OpenFile(ctx context.Context, call Call, in api.ByID) (api.File, io.ReadSeekCloser, error) {
	f, err := read(ctx, c, call, api.DownloadFile.Name, func(v *view) (policy.File, error) { return v.file(in.ID) })
	if err != nil {
		return api.File{}, nil, err
	}
	content, err := c.files.Open(ctx, f.Object)
	return f.File, content, c.explainFiles(ctx, err)
}

func (c *Core) explainFiles(ctx context.Context, err error) error {
	if err == nil || api.CodeOf(err) != "" || ctx.Err() != nil || store.Full(err) {
		return c.explain(ctx, err)
	}
	c.logger.ErrorContext(ctx, "file store fault", "error", err)
	if errors.Is(err, files.ErrMissing) {
		return api.Errorf(api.CodeInternal, "this node cannot find the file's content").
			WithHint("Tell an operator. All nodes must use one file store.")
	}
	return busy("the server cannot use its file store")
}

func (v *view) showFiles(post int64) ([]api.File, error) {
	attached, err := v.tx.FilesOf(post)
	if err != nil || len(attached) == 0 {
		return nil, err
	}
	return each(attached, func(f policy.File) (api.File, error) { return f.File, nil })
}

// attach puts the caller's uploads on the post that is about to be logged, and
// gives their ids for its details. publish does so for any draft with files.
func (w *writer) attach(ids []int64) ([]int64, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	for _, id := range ids {
		f, err := w.tx.File(id)
		if errors.Is(err, store.ErrNotFound) {
			return nil, policy.NotAttachable(id)
		}
		if err == nil {
			err = f.MayAttach(w.actor, w.now)
		}
		if err == nil {
			err = w.tx.Attach(id, w.nextID())
		}
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// dropFile is the one way that a file ends. Its content follows after
// objectGrace, unless another file has the same.
func (w *writer) dropFile(f policy.File, e entry) error {
	e.target = target("file", f.ID)
	if _, err := w.log(e); err != nil {
		return err
	}
	return w.tx.DropFile(f, w.now.Add(objectGrace))
}

// sweepFiles ends uploads that were never attached, and removes the contents that no file needs.
func (c *Core) sweepFiles(ctx context.Context) error {
	return errors.Join(
		sweep(ctx, c,
			func(v *view) ([]policy.File, error) {
				return v.tx.Unattached(v.now.Add(-policy.UploadKeptFor), dueAtOnce)
			},
			func(w *writer, f policy.File) error { return w.dropFile(f, entry{action: "file.expire"}) }),
		sweep(ctx, c,
			func(v *view) ([]store.Object, error) { return v.tx.ObjectsToCheck(v.now, false, dueAtOnce) },
			(*writer).checkObject),
		c.removeDoomed(ctx),
		c.files.DropSpools(objectGrace),
	)
}

func (w *writer) checkObject(o store.Object) error {
	needed, err := w.tx.ObjectNeeded(o.Name)
	if err != nil {
		return err
	}
	if o.Doomed = !needed; needed {
		o.CheckAt = time.Time{}
	}
	return w.tx.PutObject(o)
}

// removeDoomed works outside the writer and briefly, so that a slow file store holds nothing up.
func (c *Core) removeDoomed(ctx context.Context) error {
	doomed, err := look(ctx, c, func(v *view) ([]store.Object, error) { return v.tx.ObjectsToCheck(v.now, true, maxLimit) })
	removing, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	removed := 0
	for err == nil && removed < len(doomed) {
		if err = c.files.Remove(removing, doomed[removed].Name); err == nil {
			removed++
		}
	}
	if removed == 0 {
		return err
	}
	return errors.Join(err, c.serverWrite(ctx, func(w *writer) error {
		_, err := each(doomed[:removed], func(o store.Object) (api.None, error) { return api.None{}, w.tx.DropObject(o.Name) })
		return err
	}))
}
