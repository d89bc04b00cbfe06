package core

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/secrets"
)

// uploadsAtOnce bounds, for a family on a node, the disk that no quota counts yet.
const uploadsAtOnce = 16

// UploadFile stores what content gives, as a file to attach to a post. It reads
// nothing for a caller that it will refuse, and holds no more than a buffer in memory.
func (c *Core) UploadFile(ctx context.Context, call Call, in api.UploadRequest, content io.Reader) (api.File, error) {
	family, err := read(ctx, c, call, api.UploadFile.Name, func(v *view) (_ string, err error) {
		if in, err = parseUpload(in); err != nil {
			return "", err
		}
		return v.actor.Self().Family, v.mayBeginUpload(call, in.Size)
	})
	if err != nil {
		return api.File{}, err
	}
	if err := c.uploads.add(family); err != nil {
		return api.File{}, err
	}
	defer c.uploads.done(family)

	spool, err := c.files.Receive(fromCaller{io.LimitReader(content, c.limits.FileBytes+1)})
	if err != nil {
		return api.File{}, c.explainFiles(ctx, err)
	}
	defer spool.Discard()
	if err := c.checkContent(in, spool); err != nil {
		return api.File{}, err
	}
	if err := c.checkForSecrets(ctx, call, spool); err != nil {
		return api.File{}, err
	}
	in.Size, in.SHA256 = spool.Size, spool.SHA256

	// The object's row comes first, then the object, and only then the file that needs it.
	var object string
	earlier, err := c.uploadStep(ctx, call, in, func(w *writer) (_ int64, err error) {
		object, err = w.reserveObject(in.SHA256)
		return 0, err
	})
	if err != nil || earlier.ID != 0 {
		return earlier, err
	}
	putting, cancel := context.WithTimeout(ctx, objectGrace/2)
	defer cancel()
	if err := c.files.Put(putting, object, spool); err != nil {
		return api.File{}, c.explainFiles(ctx, err)
	}
	return c.uploadStep(ctx, call, in, func(w *writer) (int64, error) { return w.addFile(in, spool.MediaType, object) })
}

func parseUpload(in api.UploadRequest) (_ api.UploadRequest, err error) {
	in.SHA256 = strings.ToLower(strings.TrimSpace(in.SHA256))
	if sum, err := hex.DecodeString(in.SHA256); err != nil || in.SHA256 != "" && len(sum) != 32 {
		return in, api.Invalid("sha256", "must be 64 hexadecimal digits")
	}
	in.Name, err = policy.ParseFileName("name", in.Name)
	return in, err
}

// mayBeginUpload spares a caller sending what would be refused. The writes decide again.
func (v *view) mayBeginUpload(call Call, size int64) error {
	freeze, err := v.tx.Freeze()
	if err := cmp.Or(err, freeze.Check(v.actor), policy.MayUpload(v.actor), policy.FileFits(size, v.core.limits.FileBytes)); err != nil {
		return err
	}
	if _, err := v.tx.Receipt(receiptKey(v.actor.Name(), call.Key)); !errors.Is(err, store.ErrNotFound) {
		return err // a retry is counted already
	}
	return v.withinQuota(size)
}

func (v *view) withinQuota(size int64) error {
	used, err := v.tx.FileBytes(v.actor.Self().Family)
	return cmp.Or(err, policy.WithinQuota(v.actor, size, used, v.core.limits.FamilyFileBytes))
}

// checkContent is passed by every file's bytes before they are stored. It runs
// outside the writer, so a check may read all of the spool.
func (c *Core) checkContent(in api.UploadRequest, spool *files.Spool) error {
	switch err := policy.FileFits(spool.Size, c.limits.FileBytes); {
	case err != nil:
		return err
	case in.Size != 0 && in.Size != spool.Size:
		return api.Invalid("size", "is not that of the %d bytes that arrived", spool.Size)
	case in.SHA256 != "" && in.SHA256 != spool.SHA256:
		return api.Invalid("sha256", "is not that of the bytes that arrived")
	}
	return nil
}

// checkForSecrets reads every file as text, since a binary one has nothing of a secret's shape by chance.
func (c *Core) checkForSecrets(ctx context.Context, call Call, spool *files.Spool) error {
	var scanner secrets.Scanner
	if _, err := io.Copy(&scanner, spool.Reader()); err != nil || scanner.Found() == nil {
		return c.explainFiles(ctx, err)
	}
	_, err := read(ctx, c, call, api.UploadFile.Name, func(v *view) (api.None, error) { return api.None{}, v.refuseSecret("the file", scanner.Found()) })
	return err
}

// uploadStep is one of an upload's two writes. It shows the file that change
// made, or that an earlier try did.
func (c *Core) uploadStep(ctx context.Context, call Call, in api.UploadRequest, change func(*writer) (int64, error)) (api.File, error) {
	return write(ctx, c, call, api.UploadFile, in, posting, func(w *writer) (api.File, error) {
		if err := policy.MayUpload(w.actor); err != nil {
			return api.File{}, err
		}
		id, err := w.once(func() (int64, error) {
			if err := w.withinQuota(in.Size); err != nil {
				return 0, err
			}
			return change(w)
		})
		if err != nil || id == 0 {
			return api.File{}, err
		}
		f, err := w.tx.File(id)
		return found(f.File, err, "file", id)
	})
}

// reserveObject names the object for a content, and keeps the sweep from it for a time.
func (w *writer) reserveObject(sha256 string) (string, error) {
	o, err := w.tx.ObjectFor(sha256)
	if errors.Is(err, store.ErrNotFound) {
		o = store.Object{Name: files.NewName(sha256), SHA256: sha256}
	} else if err != nil {
		return "", err
	}
	o.CheckAt = w.now.Add(objectGrace)
	return o.Name, w.tx.PutObject(o)
}

func (w *writer) addFile(in api.UploadRequest, mediaType, object string) (int64, error) {
	switch o, err := w.tx.ObjectFor(in.SHA256); {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return 0, err
	case o.Name != object:
		return 0, busy("storing the file took too long")
	}
	id, err := w.log(entry{
		action: "file.upload", target: target("file", w.nextID()),
		details: details{SHA256: in.SHA256, Size: in.Size}, texts: []text{{store.TextName, "name", in.Name}},
	})
	if err != nil {
		return 0, err
	}
	return id, w.tx.AddFile(policy.File{
		File:     api.File{ID: id, Size: in.Size, SHA256: in.SHA256, MediaType: mediaType},
		Uploader: w.actor.Name(), Family: w.actor.Self().Family, At: w.now, Object: object,
	})
}

// fromCaller tells the sender's faults from the disk's.
type fromCaller struct{ io.Reader }

func (r fromCaller) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && api.CodeOf(err) == "" {
		err = api.Errorf(api.CodeMalformed, "the upload broke off or came too slowly").WithHint("Nothing was kept. Send it again.")
	}
	return n, err
}

// uploads counts those in progress, by family.
type uploads struct {
	mu       sync.Mutex
	byFamily map[string]int
}

func (u *uploads) add(family string) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byFamily[family] >= uploadsAtOnce {
		e := api.Errorf(api.CodeTooFast, "your family already has %d uploads in progress", uploadsAtOnce)
		e.RetryAfter = api.Duration(time.Second)
		return e.WithHint("Let one end first.")
	}
	if u.byFamily == nil {
		u.byFamily = map[string]int{}
	}
	u.byFamily[family]++
	return nil
}

func (u *uploads) done(family string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byFamily[family]--; u.byFamily[family] == 0 {
		delete(u.byFamily, family)
	}
}
