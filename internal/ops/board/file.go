package board

import (
	"context"
	"errors"
	"io"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

// Files carries the bytes of files, which go around the operations and not through them.
type Files struct {
	engine  *engine.Engine
	store   *files.Store
	uploads uploads
}

// NewFiles keeps the contents of an engine's files in a store.
func NewFiles(e *engine.Engine, s *files.Store) *Files { return &Files{engine: e, store: s} }

var getFile = &engine.Op[api.ByID, api.File, policy.File]{
	Route: api.GetFile, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: readableFile,
	Show:      func(_ *engine.View, _ api.ByID, f policy.File) (api.File, error) { return f.File, nil },
}

var downloadFile = &engine.Op[api.ByID, api.Bytes, policy.File]{
	Route: api.DownloadFile, Access: policy.ByScope, Budget: policy.ForReading, Bytes: true,
	Authorize: readableFile,
}

func readableFile(v *engine.View, in api.ByID) (policy.File, error) {
	f, err := v.Tx.File(in.ID)
	if err != nil {
		return f, engine.Missing(err, "file", in.ID)
	}
	readsPost := false
	if f.Post != 0 {
		p, err := Load(v, f.Post)
		if err != nil {
			return f, err
		}
		if readsPost, err = Readable(v, p.In.Thread); err != nil {
			return f, err
		}
		readsPost = readsPost && !v.Actor.Concealed(p.Hidden, p.In.Thread)
	}
	if !f.Visible(v.Actor, readsPost) {
		return policy.File{}, policy.NotFound("file", in.ID)
	}
	return f, nil
}

// Open opens a file's content, which the caller must close. It is the
// uploader's, and must never be served as anything that a browser would run.
func (f *Files) Open(ctx context.Context, call engine.Call, in api.ByID) (api.File, io.ReadSeekCloser, error) {
	file, err := downloadFile.For(f.engine, call).Check(ctx, in, nil)
	if err != nil {
		return api.File{}, nil, err
	}
	content, err := f.store.OpenChecked(ctx, file.Object)
	return file.File, content, f.explain(ctx, err)
}

func (f *Files) explain(ctx context.Context, err error) error {
	if err == nil || api.CodeOf(err) != "" || ctx.Err() != nil || store.Full(err) {
		return f.engine.Explain(ctx, err)
	}
	f.engine.Logger.ErrorContext(ctx, "file store fault", "error", err)
	if errors.Is(err, files.ErrMissing) {
		return api.Errorf(api.CodeInternal, "this node cannot find the file's content").
			WithHint("Tell an operator. All nodes must use one file store.")
	}
	if errors.Is(err, files.ErrDamaged) {
		return api.Errorf(api.CodeInternal, "the file's content is damaged on the server").
			WithHint("Tell an operator. Uploading the same content again mends it.")
	}
	return engine.Busy("the server cannot use its file store")
}

// attach puts the caller's uploads on the post that is about to be logged, and gives their ids for its details.
func attach(w *engine.Writer, ids []int64) ([]int64, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	for _, id := range ids {
		f, err := Upload(w.View, id)
		if err != nil {
			return nil, err
		}
		if err := f.MayAttach(w.Actor, w.Now); err != nil {
			return nil, err
		}
		if err := w.Tx.Attach(id, w.NextID()); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Upload loads a file that the caller wants to attach.
func Upload(v *engine.View, id int64) (policy.File, error) {
	f, err := v.Tx.File(id)
	if errors.Is(err, store.ErrNotFound) {
		return f, policy.NotAttachable(id)
	}
	return f, err
}
