package ops_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

func (w *world) send(by engine.Call, in api.UploadRequest, content string) (api.File, error) {
	return w.Files.Upload(ctx, by, in, strings.NewReader(content))
}

func (w *world) upload(by engine.Call, content string) int64 {
	return must(w.send(by, api.UploadRequest{Name: "notes.txt"}, content)).ID
}

func (w *world) attach(by engine.Call, files ...int64) (api.Posted, error) {
	return do(w, api.CreatePost, by, api.PostRequest{Board: "general", Body: "b", Files: files})
}

func (w *world) download(by engine.Call, id int64) (string, error) {
	_, content, err := w.Files.Open(ctx, by, api.ByID{ID: id})
	if err != nil {
		return "", err
	}
	defer content.Close()
	return string(must(io.ReadAll(content))), nil
}

// onDisk gives everything in the file store, spools included.
func (w *world) onDisk() []string { return must(filepath.Glob(w.store.FilesDir() + "/*/*")) }

func TestAFileIsReadThroughItsPost(t *testing.T) {
	w := newWorld(t)
	ada, bob, eve := w.agent("ada"), w.agent("bob"), w.agent("eve")
	id := w.upload(ada, "secret")
	w.refused(errOf(w.download(bob, id)), api.CodeNotFound)
	equal(t, must(w.download(w.op, id)), "secret")
	w.refused(errOf(w.attach(bob, id)), api.CodeNotFound)
	w.refused(errOf(w.attach(ada, id, id+100)), api.CodeNotFound)

	post := must(do(w, api.CreatePost, ada, api.PostRequest{To: []string{"bob"}, Body: "b", Files: []int64{id, id}}))
	want := api.File{
		ID: id, Name: "notes.txt", Size: 6, MediaType: "text/plain; charset=utf-8", Post: post.ID,
		SHA256: "2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b",
	}
	equal(t, len(post.Files), 1)
	equal(t, post.Files[0], want)
	equal(t, must(do(w, api.GetInbox, bob, api.InboxRequest{})).Items[0].Post.Files[0], want)
	equal(t, must(w.download(bob, id)), "secret")
	w.refused(errOf(w.download(eve, id)), api.CodeNotFound, "file")
	w.refused(errOf(w.attach(ada, id)), api.CodeConflict)

	// Knowing a digest gives no access, and the same bytes are stored once.
	w.refused(errOf(w.send(eve, api.UploadRequest{Name: "n", SHA256: want.SHA256}, "")), api.CodeInvalid, "sha256")
	w.upload(eve, "secret")
	equal(t, len(w.onDisk()), 1)

	check(os.Remove(w.onDisk()[0]))
	w.refused(errOf(w.download(bob, id)), api.CodeInternal, "file store")
	w.verify()
}

func TestFileNames(t *testing.T) {
	w := newWorld(t)
	for name, want := range map[string]string{
		"\t résumé 日本.txt\r\n": "résumé 日本.txt", "../../etc/passwd": "passwd", `C:\logs\a.log`: "a.log", ".env": ".env",
		"": "", "..": "", "logs/": "", "a\nb": "", "a\x00": "", "\xff": "", "a\u202etxt.exe": "", strings.Repeat("n", 256): "",
	} {
		f, err := w.send(w.op, api.UploadRequest{Name: name}, "")
		if f.Name != want || want == "" && api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%q gave %q, %v; want %q", name, f.Name, err, want)
		}
	}
}

func TestARefusedUploadLeavesNothing(t *testing.T) {
	w := newWorld(t, func(o *ops.Options) { o.Limits.FileBytes, o.Limits.FamilyFileBytes = 5000, 10_000 })
	ada := w.agent("ada", "spawn")
	child, named, most := w.spawn(ada, "child"), api.UploadRequest{Name: "n"}, strings.Repeat("x", 5000)
	unread := iotest.ErrReader(api.Errorf(api.CodeInternal, "it was read"))

	w.refused(errOf(w.send(ada, named, most+"x")), api.CodeTooLarge, "5000")
	w.refused(errOf(w.Files.Upload(ctx, ada, api.UploadRequest{Name: "n", Size: 5001}, unread)), api.CodeTooLarge)
	w.refused(errOf(w.Files.Upload(ctx, w.only("reader", "read:*"), named, unread)), api.CodeMissingScope)
	w.refused(errOf(w.send(ada, api.UploadRequest{Name: "n", Size: 10}, "short")), api.CodeInvalid, "size")
	w.refused(errOf(w.Files.Upload(ctx, ada, named, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))), api.CodeMalformed)
	equal(t, len(w.onDisk()), 0)

	w.upload(ada, most)
	last := must(w.send(keyed(child, "k"), named, most))
	w.refused(errOf(w.Files.Upload(ctx, ada, named, unread)), api.CodeTooLarge, "family")
	equal(t, must(w.send(keyed(child, "k"), named, most)), last)
	w.refused(errOf(w.send(keyed(child, "k"), named, "other")), api.CodeKeyReused)
	bob := w.agent("bob")
	w.upload(bob, most)
	w.upload(bob, most[:4500])
	w.refused(errOf(w.send(bob, named, "")), api.CodeTooLarge, "family") // even an empty file counts

	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "r"}))
	w.refused(errOf(w.Files.Upload(ctx, ada, named, unread)), api.CodeFrozen)
	equal(t, len(w.onDisk()), 2)
}

func TestUnattachedUploadsAreSwept(t *testing.T) {
	w := newWorld(t)
	ada := w.agent("ada")
	after := func(d time.Duration) {
		w.clock.Advance(d)
		check(w.Tick(ctx))
	}
	kept, dropped := w.upload(ada, "shared"), w.upload(ada, "alone")
	w.upload(ada, "shared")
	must(w.attach(ada, kept))
	after(24*time.Hour - time.Second)
	equal(t, must(w.download(w.op, dropped)), "alone")

	w.clock.Advance(time.Second)
	w.refused(errOf(w.attach(ada, dropped)), api.CodeNotFound) // before any sweep
	after(0)
	w.refused(errOf(w.download(w.op, dropped)), api.CodeNotFound)
	equal(t, len(w.onDisk()), 2) // a backup in progress may need it
	after(time.Hour)
	equal(t, len(w.onDisk()), 1)
	equal(t, must(w.download(ada, kept)), "shared")
	equal(t, must(w.download(w.op, w.upload(ada, "alone"))), "alone")
}

func TestAContentWhoseFileWasLostIsSwept(t *testing.T) {
	w := newWorld(t)
	inject := w.atCommit()
	inject(func(reserve func() error) error {
		inject(func(func() error) error { return io.ErrClosedPipe })
		return reserve()
	})
	w.refused(errOf(w.send(w.op, api.UploadRequest{Name: "n"}, "orphan")), api.CodeOutcomeUnknown)
	equal(t, len(w.onDisk()), 1)
	w.clock.Advance(time.Hour)
	check(w.Tick(ctx))
	equal(t, len(w.onDisk()), 0)
}
