//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store"
)

// TestFullDisk serves from a small file system, in a mount namespace that ends with the server.
func TestFullDisk(t *testing.T) {
	n := newNode(t, sound(), store.Options{Dir: t.TempDir()})
	n.under = []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=8m none "$0" && exec "$@"`, n.data.Dir}
	if exec.CommandContext(t.Context(), n.under[0], append(n.under[1:], "true")...).Run() != nil {
		servertest.Lacks(t, "unshare, and leave to make a mount namespace")
	}
	c := &cluster{nodes: []*node{n.start()}}
	disk := fmt.Sprintf("/proc/%d/root%s", n.cmd.Process.Pid, n.data.Dir)
	operator := tokenIn(disk)
	agent := c.agent(operator, "ada", "use:*")
	for _, name := range []string{"free", "held"} {
		do(c, operator, api.CreateResource, api.ResourceRequest{Name: name, Mode: api.ModeOpen})
	}
	do(c, operator, api.PlaceHold, api.HoldRequest{Resource: "held", Reason: "r"})
	before := do(c, agent, api.CreatePost, api.PostRequest{Board: "general", Body: "before"})
	do(c, agent, api.Search, api.SearchRequest{Q: "before"}) // the index's first batch frees some room

	ballast := filepath.Join(disk, "ballast")
	if os.WriteFile(ballast, make([]byte, 8<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	ada, ctx := n.client(agent), t.Context()
	// The write-ahead log has room of its own, left from the migrations.
	for i, err := 0, error(nil); i < 200 && err == nil; i++ {
		_, err = client.Call(ctx, ada, api.CreatePost, api.PostRequest{ReplyTo: before.ID, Body: strings.Repeat(fmt.Sprintf("filler %d ", i), 1000)})
	}
	want := func(what string, err error, code api.Code) {
		t.Helper()
		if api.CodeOf(err) != code {
			t.Errorf("%s: got %v (%s), want %q", what, err, api.CodeOf(err), code)
		}
	}
	post := func() (api.Posted, error) {
		return client.Call(ctx, ada, api.CreatePost, api.PostRequest{Board: "general", Body: strings.Repeat("during ", 5000)}, client.WithIdempotencyKey("k"))
	}
	upload := func() error {
		_, err := client.Upload(ctx, ada, api.UploadRequest{Name: "n"}, bytes.NewReader(make([]byte, 64<<10)))
		return err
	}
	for range 3 {
		_, err := post()
		want("a post", err, api.CodeDiskFull)
		want("an upload", upload(), api.CodeDiskFull)
		_, err = client.Call(ctx, ada, api.GetPost, api.ByID{ID: before.ID})
		want("a read", err, "")
		_, err = client.Call(ctx, ada, api.Gate, api.GateRequest{Resource: "held"})
		want("the gate on what is held", err, api.CodeHeld)
		_, err = client.Call(ctx, ada, api.Gate, api.GateRequest{Resource: "free"})
		want("the gate on what is free", err, "")
	}
	env := []string{"COMMONS_URL=" + ada.URL(), "COMMONS_TOKEN=" + operator}
	must(commons(t, env, "backup", filepath.Join(t.TempDir(), "backup.zip")))

	check(os.Remove(ballast))
	must(post())
	check(upload())
	if threads := do(c, agent, api.ListThreads, api.ListThreadsRequest{Board: "general"}).Threads; len(threads) != 2 {
		t.Errorf("there are %d threads, want 2", len(threads))
	}
	must(commons(t, env, "log", "verify"))
}
