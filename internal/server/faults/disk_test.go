//go:build linux

package faults

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/reserve"
	"example.org/commons/internal/storage/store"
)

const diskSize = 32 << 20

// smallDisk is a node on a file system of its own, with an agent that has a lease and may use an open resource.
type smallDisk struct {
	*node
	all           *cluster
	dir           string // the data folder, as the test reaches it
	operator, ada string
	lease         int64
}

// newSmallDisk mounts the file system in a namespace that outlasts the server, and ends with the test.
func newSmallDisk(t *testing.T) *smallDisk {
	dir := t.TempDir()
	keeper := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o size=$1 none "$0" && echo && exec cat`, dir, strconv.Itoa(diskSize))
	must(keeper.StdinPipe())
	mounted := bufio.NewReader(must(keeper.StdoutPipe()))
	if keeper.Start() != nil {
		servertest.Lacks(t, "unshare")
	}
	t.Cleanup(func() { _ = keeper.Wait() })
	if _, err := mounted.ReadByte(); err != nil {
		servertest.Lacks(t, "leave to make a mount namespace")
	}
	pid := strconv.Itoa(keeper.Process.Pid)
	d := &smallDisk{node: newNode(t, sound(), store.Options{Dir: dir}), dir: "/proc/" + pid + "/root" + dir}
	d.under = []string{servertest.Program(t, "nsenter"), "--target", pid, "--user", "--mount", "--preserve-credentials"}
	d.all = &cluster{nodes: []*node{d.start()}}
	d.operator = tokenIn(d.dir)
	d.ada = d.all.agent(d.operator, "ada", "use:*")
	d.all.agent(d.operator, "bob")
	for _, name := range []string{"free", "held", "leased"} {
		do(d.all, d.operator, api.CreateResource, api.ResourceRequest{Name: name, Mode: api.ModeOpen})
	}
	d.lease = do(d.all, d.ada, api.TakeLease, api.LeaseRequest{Resource: "leased"}).ID
	d.awaitReserve()
	return d
}

func (d *smallDisk) awaitReserve() {
	eventually(d.t, "the reserve is whole", func() bool { return reserve.In(d.dir).Size() == diskSize/16 })
}

// fill takes all the room that there is, as another program would.
func (d *smallDisk) fill() {
	f := must(os.OpenFile(filepath.Join(d.dir, "ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer f.Close()
	if _, err := f.Write(make([]byte, diskSize)); err == nil {
		d.t.Fatal("the disk did not fill")
	}
}

func (d *smallDisk) free() { check(os.Remove(filepath.Join(d.dir, "ballast"))) }

func try[In, Out any](d *smallDisk, token string, route api.Route[In, Out], in In, want api.Code) {
	d.t.Helper()
	if _, err := client.Call(d.t.Context(), d.client(token), route, in); api.CodeOf(err) != want || want == "" && err != nil {
		d.t.Errorf("%s: got %v (%s), want %q", route.Name, err, api.CodeOf(err), want)
	}
}

func (d *smallDisk) stopsWork() {
	d.t.Helper()
	try(d, d.operator, api.PlaceHold, api.HoldRequest{Resource: "held", Reason: "r"}, "")
	try(d, d.ada, api.Gate, api.GateRequest{Resource: "held"}, api.CodeHeld)
	try(d, d.ada, api.Gate, api.GateRequest{Resource: "free"}, "")
	try(d, d.operator, api.Suspend, api.StandingRequest{Name: "bob", Reason: "r"}, "")
	try(d, d.operator, api.StartFreeze, api.FreezeRequest{Reason: "r"}, "")
	if d.status("/readyz", "") != http.StatusOK {
		d.t.Error("a node that records stops is not ready")
	}
}

func TestFullDiskByAnAgent(t *testing.T) {
	d := newSmallDisk(t)
	ada, ctx := d.client(d.ada), t.Context()
	upload := func(size int64) (api.File, error) {
		return client.Upload(ctx, ada, api.UploadRequest{Name: "n"}, io.LimitReader(rand.Reader, size)) // of no stated size
	}
	large := must(upload(12 << 20))
	var err error
	for err == nil {
		_, err = upload(512 << 10)
	}
	if api.CodeOf(err) != api.CodeDiskFull {
		t.Fatalf("uploads ended with %v", err)
	}
	post := api.PostRequest{Board: "general", Body: "uploads are refused first"}
	try(d, d.ada, api.CreatePost, post, "")
	for i, err := 0, error(nil); err == nil; i++ {
		_, err = client.Call(ctx, ada, api.CreatePost, api.PostRequest{Board: "general", Body: strings.Repeat(fmt.Sprintf("filler %d ", i), 4000)})
	}
	try(d, d.ada, api.CreatePost, post, api.CodeDiskFull)
	try(d, d.ada, api.ReleaseLease, api.ReleaseRequest{ID: d.lease}, "")
	d.stopsWork()
	if reserve.In(d.dir).Size() != diskSize/16 {
		t.Error("the reserve was needed")
	}
	try(d, d.operator, api.Moderate, api.ActionRequest{Action: api.ActErase, Post: large.ID, Reason: "r"}, "")
	try(d, d.operator, api.EndFreeze, api.UnfreezeRequest{}, "")
	try(d, d.ada, api.CreatePost, post, "")
}

func TestFullDiskByAnotherProgram(t *testing.T) {
	for _, end := range []syscall.Signal{0, syscall.SIGKILL, syscall.SIGTERM} {
		d := newSmallDisk(t)
		if end != 0 {
			d.signal(end)
			d.fill()
			d.start()
		}
		d.fill()
		post := api.PostRequest{Board: "general", Body: "b"}
		try(d, d.ada, api.CreatePost, post, api.CodeDiskFull)
		if _, err := client.Upload(t.Context(), d.client(d.ada), api.UploadRequest{Name: "n"}, bytes.NewReader(make([]byte, 64<<10))); api.CodeOf(err) != api.CodeDiskFull {
			t.Errorf("an upload gave %v", err)
		}
		d.stopsWork()
		env := []string{"COMMONS_URL=" + *d.url.Load(), "COMMONS_TOKEN=" + d.operator}
		must(commons(t, env, "server", "backup", filepath.Join(t.TempDir(), "backup.zip")))

		d.free()
		try(d, d.operator, api.CreatePost, post, "")
		d.awaitReserve()
		must(commons(t, env, "log", "verify"))
	}
}

func TestFullDiskLosesAStop(t *testing.T) {
	d := newSmallDisk(t)
	var err error
	for err == nil {
		d.fill()
		_, err = client.Call(t.Context(), d.client(d.operator), api.PlaceHold, api.HoldRequest{Resource: "held", Reason: "r"})
	}
	if api.CodeOf(err) != api.CodeDiskFull || reserve.In(d.dir).Size() > 0 {
		t.Fatalf("holds ended with %v, and %d bytes in reserve", err, reserve.In(d.dir).Size())
	}
	closed := func() {
		t.Helper()
		try(d, d.ada, api.Gate, api.GateRequest{Resource: "free"}, api.CodeFrozen)
		try(d, d.ada, api.WatchLease, api.WatchRequest{ID: d.lease}, api.CodeFrozen)
	}
	closed()
	// There may just be room for the freeze.
	if d.status("/readyz", "") == http.StatusOK && !do(d.all, d.ada, api.GetFreeze, api.None{}).Frozen {
		t.Error("the node is ready")
	}
	d.kill()
	d.free()
	d.start()
	closed()
	eventually(t, "it is ready", func() bool { return d.status("/readyz", "") == http.StatusOK })
	closed()
	try(d, d.operator, api.EndFreeze, api.UnfreezeRequest{}, "")
	try(d, d.ada, api.Gate, api.GateRequest{Resource: "free"}, "")
}
