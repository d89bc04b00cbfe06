//go:build linux

package faults

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/storage/files"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

func TestLargeFileOnDisk(t *testing.T) {
	n := newNode(t, sound(), storetest.Options(t)).start()
	largeFile(t, n, n)
}

func (n *node) memory(field string) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", n.cmd.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(field + `:\s+(\d+) kB`).FindSubmatch(status)[1]))) << 10
}

// largeFile sends 100 MiB to one node and fetches it from another, and compares each one's peak memory with where it began.
func largeFile(t *testing.T, up, down *node) {
	operator, before := tokenIn(up.data.Dir), map[*node]int{up: up.memory("VmRSS"), down: down.memory("VmRSS")}
	sent, got := sha256.New(), sha256.New()
	content := io.TeeReader(io.LimitReader(rand.NewChaCha8([32]byte{}), 100<<20), sent)
	file := must(client.Upload(t.Context(), up.client(operator), api.UploadRequest{Name: "large"}, content))
	stream := must(client.Download(t.Context(), down.client(operator), api.DownloadFile, api.ByID{ID: file.ID}))
	defer stream.Close()
	if n := must(io.Copy(got, stream)); n != 100<<20 || !slices.Equal(got.Sum(nil), sent.Sum(nil)) || hex.EncodeToString(sent.Sum(nil)) != file.SHA256 {
		t.Errorf("%d other bytes came back, for %+v", n, file)
	}
	for n, began := range before {
		rise := float64(n.memory("VmHWM")-began) / (1 << 20)
		if t.Logf("memory rose by %.1f MiB", rise); rise >= 20 {
			t.Error("that is 20 MiB or more")
		}
	}
}

func TestABrokenUploadLeavesNothing(t *testing.T) {
	n := newNode(t, sound(), store.Options{Dir: t.TempDir()}).start()
	operator := tokenIn(n.data.Dir)
	until := func(want int) {
		t.Helper()
		for deadline := time.Now().Add(20 * time.Second); len(must(filepath.Glob(n.data.FilesDir()+"/*/*"))) != want; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the file store never had %d files", want)
			}
		}
	}
	for _, meanwhile := range []func(){func() {}, func() { n.kill(); n.start() }} {
		content, sender := io.Pipe()
		failed, c := make(chan error), n.client(operator)
		go func() {
			_, err := client.Upload(t.Context(), c, api.UploadRequest{Name: "half"}, content)
			failed <- err
		}()
		must(sender.Write(make([]byte, 1<<20)))
		until(1)
		meanwhile()
		sender.CloseWithError(io.ErrUnexpectedEOF)
		if <-failed == nil {
			t.Error("half an upload succeeded")
		}
		until(0)
	}
	if events := must(client.Call(t.Context(), n.client(operator), api.ListEvents, api.LogRequest{Action: "file"})).Events; len(events) > 0 {
		t.Errorf("the log has %+v", events)
	}
}

// TestS3 takes a Commons from one folder to two nodes with a bucket, and on through a backup to another bucket.
func TestS3(t *testing.T) {
	t.Parallel() // it waits long for SeaweedFS
	data := store.Options{Dir: t.TempDir(), URL: storetest.PostgresURL(t)}
	bucket, s := newS3(t), newScene(t, store.Options{Dir: data.Dir})
	s.nodes[0].signal(syscall.SIGTERM)
	move := []string{"move", "--data", data.Dir, "--to", data.URL}
	for want, flags := range map[string][]string{"no bucket": bucket.config("absent", "test-secret"), "cannot use the bucket": bucket.config("files", "wrong")} {
		if out, err := commons(t, nil, slices.Concat(move, flags)...); err == nil || !strings.Contains(out, want) {
			t.Errorf("got %q, want a failure that says %q", out, want)
		}
	}
	must(commons(t, nil, slices.Concat(move, bucket.under("first"))...))
	check(os.RemoveAll(data.FilesDir()))
	s.serve(data, bucket.under("first")...)
	must(client.Upload(t.Context(), s.nodes[0].client(s.bob), api.UploadRequest{Name: "copy"}, strings.NewReader("worth keeping")))
	must(client.Upload(t.Context(), s.nodes[0].client(s.bob), api.UploadRequest{Name: "empty"}, strings.NewReader("")))
	if n := bucket.count("first"); n != 2 {
		t.Errorf("the bucket has %d objects, want 2", n)
	}
	file := filepath.Join(t.TempDir(), "backup.zip")
	s.asOperator("backup", file)

	other := newNode(t, sound(), data)
	other.flags = bucket.under("first")
	largeFile(t, s.nodes[0], other.start())

	into := store.Options{Dir: t.TempDir()}
	check(os.Link(other.keyFile(), filepath.Join(into.Dir, "signing.key")))
	must(commons(t, nil, append([]string{"restore", file, "--data", into.Dir}, bucket.under("second")...)...))
	s.serve(into, bucket.under("second")...)

	// What the sweep does, a day later.
	contents := must(files.InS3(t.Context(), t.TempDir(), files.S3{URL: "http://" + bucket.endpoint + "/files/third", AccessKey: "test", SecretKey: "test-secret"}))
	spool := must(contents.Receive(strings.NewReader("unwanted")))
	defer spool.Discard()
	name := files.NewName(spool.SHA256)
	check(contents.Put(t.Context(), name, spool))
	check(contents.Remove(t.Context(), name))
	check(contents.Remove(t.Context(), name))
	if n := bucket.count("third"); n != 0 {
		t.Errorf("%d objects are left", n)
	}

	bucket.stop()
	if _, err := client.Upload(t.Context(), other.client(s.bob), api.UploadRequest{Name: "n"}, strings.NewReader("x")); api.CodeOf(err) != api.CodeUnavailable {
		t.Errorf("with the bucket gone, an upload gave %v", err)
	}
	must(client.Call(t.Context(), other.client(s.ada), api.Gate, api.GateRequest{Resource: "deploy"}))
}
