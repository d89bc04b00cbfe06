package board

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
)

type uploadOp = engine.Op[api.UploadRequest, api.File, api.UploadRequest]

// uploadFile is one of an upload's two writes. It shows the file that change made, or that an earlier try did.
func uploadFile(change func(*engine.Writer) (int64, error)) *uploadOp {
	return &uploadOp{
		Route: api.UploadFile, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForTalk, Bytes: true,
		Authorize: func(v *engine.View, in api.UploadRequest) (api.UploadRequest, error) {
			in, err := parseUpload(in)
			if err != nil {
				return in, err
			}
			if err := policy.MayUpload(v.Actor); err != nil {
				return in, err
			}
			_, err = v.Screen(event.Texts{fileName(in)}, policy.Place{})
			return in, err
		},
		Apply: func(w *engine.Writer, _, in api.UploadRequest) (int64, error) {
			if err := withinQuota(w.View, in.Size); err != nil {
				return 0, err
			}
			return change(w)
		},
		Show: func(v *engine.View, _, _ api.UploadRequest) (api.File, error) {
			if v.Result == 0 {
				return api.File{}, nil
			}
			f, err := v.Tx.File(v.Result)
			return f.File, engine.Missing(err, "file", v.Result)
		},
	}
}

// Upload stores what content gives, as a file to attach to a post. It reads
// nothing for a caller that it will refuse, and holds no more than a buffer in memory.
func (f *Files) Upload(ctx context.Context, call engine.Call, in api.UploadRequest, content io.Reader) (api.File, error) {
	check := uploadFile(nil).For(f.engine, call)
	var by uploader
	in, err := check.Check(ctx, in, func(v *engine.View, in api.UploadRequest) (err error) {
		by, err = beginUpload(v, call, in.Size)
		return err
	})
	if err != nil {
		return api.File{}, err
	}
	cohort := by.Self().Cohort
	if err := f.uploads.add(cohort); err != nil {
		return api.File{}, err
	}
	defer f.uploads.done(cohort)

	content = fromCaller{io.LimitReader(content, f.engine.Limits.FileBytes+1)}
	spool, err := f.store.Receive(&whileRoom{Reader: content, engine: f.engine})
	if err != nil {
		return api.File{}, f.explain(ctx, err)
	}
	defer spool.Discard()
	if err := arrivedWhole(in, spool, f.engine.Limits.FileBytes); err != nil {
		return api.File{}, err
	}
	secret, err := findSecret(spool)
	if err != nil {
		return api.File{}, f.explain(ctx, err)
	}
	if secret != nil {
		_, err := check.Check(ctx, in, func(v *engine.View, _ api.UploadRequest) error { return v.RefuseSecret("the file", secret) })
		return api.File{}, err
	}
	if err := by.passesFilters(spool); err != nil {
		return api.File{}, f.explain(ctx, err)
	}
	in.Size, in.SHA256 = spool.Size, spool.SHA256
	return f.keep(ctx, call, in, spool)
}

// Save stores a file that the server has put together for an operator. It is not screened, since evidence must be kept as it is.
func (f *Files) Save(ctx context.Context, operator engine.Call, name string, content io.Reader) (api.File, error) {
	spool, err := f.store.Receive(&whileRoom{Reader: content, engine: f.engine})
	if err != nil {
		return api.File{}, f.explain(ctx, err)
	}
	defer spool.Discard()
	return f.keep(ctx, engine.Call{Token: operator.Token}, api.UploadRequest{Name: name, Size: spool.Size, SHA256: spool.SHA256}, spool)
}

// keep stores the object's row first, then the object, and only then the file that needs it.
func (f *Files) keep(ctx context.Context, call engine.Call, in api.UploadRequest, spool *files.Spool) (api.File, error) {
	var object string
	reserve := uploadFile(func(w *engine.Writer) (_ int64, err error) {
		object, err = reserveObject(w, in.SHA256)
		return 0, err
	})
	earlier, err := reserve.For(f.engine, call).Do(ctx, in)
	if err != nil || earlier.ID != 0 {
		return earlier, err
	}
	putting, cancel := context.WithTimeout(ctx, objectGrace/2)
	defer cancel()
	if err := f.store.Put(putting, object, spool); err != nil {
		return api.File{}, f.explain(ctx, err)
	}
	finish := uploadFile(func(w *engine.Writer) (int64, error) { return addFile(w, in, spool.MediaType, object) })
	finish.Budget = policy.ForOnceOnly // the reservation has paid for it
	return finish.For(f.engine, call).Do(ctx, in)
}

func fileName(in api.UploadRequest) event.Text { return event.Said(event.TextName, "name", in.Name) }

func parseUpload(in api.UploadRequest) (_ api.UploadRequest, err error) {
	in.SHA256 = strings.ToLower(strings.TrimSpace(in.SHA256))
	if sum, err := hex.DecodeString(in.SHA256); err != nil || in.SHA256 != "" && len(sum) != sha256.Size {
		return in, api.Invalid("sha256", "must be 64 hexadecimal digits")
	}
	in.Name, err = policy.ParseFileName("name", in.Name)
	return in, err
}

// beginUpload spares a caller sending what would be refused. The writes decide again.
func beginUpload(v *engine.View, call engine.Call, size int64) (uploader, error) {
	if err := policy.FileFits(size, v.Engine.Limits.FileBytes); err != nil {
		return uploader{}, err
	}
	if err := v.Engine.RoomForUpload(size); err != nil {
		return uploader{}, err
	}
	retry, err := v.Used(call.Key)
	if err != nil {
		return uploader{}, err
	}
	if !retry { // which is counted already
		if err := withinQuota(v, size); err != nil {
			return uploader{}, err
		}
	}
	filters, err := v.Tx.Filters()
	return uploader{v.Actor, filters}, err
}

func withinQuota(v *engine.View, size int64) error {
	if space := v.Actor.Self().Space; space.Name != "" { // its limit takes the place of its families'
		used, err := v.Tx.SpaceFileBytes(space.Name)
		if err != nil {
			return err
		}
		return v.Engine.Limits.RoomForFile(space, size, used)
	}
	used, err := v.Tx.FileBytes(v.Actor.Self().Cohort)
	if err != nil {
		return err
	}
	return policy.WithinQuota(v.Actor, size, used, v.Engine.Limits.FamilyFileBytes)
}

// reserveObject names the object for a content, and keeps the sweep from it for a time.
func reserveObject(w *engine.Writer, digest string) (string, error) {
	o, err := w.Tx.ObjectFor(digest)
	if errors.Is(err, store.ErrNotFound) {
		o = store.Object{Name: files.NewName(digest), SHA256: digest}
	} else if err != nil {
		return "", err
	}
	o.CheckAt = w.Now.Add(objectGrace)
	return o.Name, w.Tx.PutObject(o)
}

func addFile(w *engine.Writer, in api.UploadRequest, mediaType, object string) (int64, error) {
	o, err := w.Tx.ObjectFor(in.SHA256)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return 0, err
	}
	if o.Name != object {
		return 0, engine.Busy("storing the file took too long")
	}
	id, err := w.Log(engine.Entry{
		Event: &event.FileUploaded{SHA256: in.SHA256, Size: in.Size}, Target: event.OnFile.ID(w.NextID()), Texts: event.Texts{fileName(in)},
	})
	if err != nil {
		return 0, err
	}
	return id, w.Tx.AddFile(policy.File{
		File:     api.File{ID: id, Size: in.Size, SHA256: in.SHA256, MediaType: mediaType},
		Uploader: w.Actor.Name(), Cohort: w.Actor.Self().Cohort, At: w.Now, Object: object,
	})
}
