//go:build linux

package faults

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/server"
	"example.org/commons/internal/storage/store"
)

var (
	full   = flag.Bool("full", false, "run the long form of each test")
	plant  = flag.Bool("planted", false, "also build the program with bugs, which the checks must find")
	binDir string
)

func TestMain(m *testing.M) {
	binDir = must(os.MkdirTemp("", "commons-faults-"))
	defer os.RemoveAll(binDir)
	m.Run()
}

func rounds(short, long int) int {
	if *full {
		return long
	}
	return short
}

// must and check panic, so that a call can be an argument. The trace names the line.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func build(name string, flags ...string) string {
	path := filepath.Join(binDir, name)
	cmd := exec.CommandContext(context.Background(), "go", slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", path}, flags, []string{"../../../cmd/commons"})...)
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(string(out))
	}
	return path
}

var sound = sync.OnceValue(func() string { return build("commons") })

// planted is Commons with two bugs, which show that the checks can fail. They
// are put in as it is compiled, so the source holds no switch for them.
func planted(t *testing.T) string {
	t.Helper()
	if !*plant && !*full {
		t.Skip("it compiles most of the program again; run it with -planted")
	}
	return buildPlanted()
}

var buildPlanted = sync.OnceValue(func() string {
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for _, bug := range []struct{ file, right, wrong string }{
		{"epoch.go", "*c.keys = append(*c.keys, key(binary.BigEndian.Uint64(data)))", ""}, // a node trusts its cache after another's write
		{"sqlite.go", "synchronous(FULL)", "synchronous(NORMAL)"},                         // a commit is not synced
	} {
		path := must(filepath.Abs("../../storage/store/" + bug.file))
		source := string(must(os.ReadFile(path)))
		if !strings.Contains(source, bug.right) {
			panic(bug.file + " no longer has " + bug.right)
		}
		overlay.Replace[path] = filepath.Join(binDir, bug.file)
		check(os.WriteFile(overlay.Replace[path], []byte(strings.Replace(source, bug.right, bug.wrong, 1)), 0o600))
	}
	path := filepath.Join(binDir, "overlay.json")
	check(os.WriteFile(path, must(json.Marshal(overlay)), 0o600))
	return build("planted", "-overlay", path)
})

// node is a server process. It takes a new port at each start, and has no URL while it is down.
type node struct {
	t       *testing.T
	program string
	data    store.Options
	under   []string // a command to run it under
	flags   []string

	cmd *exec.Cmd
	url atomic.Pointer[string]
}

func newNode(t *testing.T, program string, data store.Options) *node {
	n := &node{t: t, program: program, data: data}
	if _, err := os.Stat(n.keyFile()); err != nil && data.URL != "" {
		check(server.Keygen(n.keyFile()))
	}
	t.Cleanup(n.kill)
	return n
}

func (n *node) keyFile() string { return filepath.Join(n.data.Dir, "signing.key") }

func (n *node) dataFlags() []string { return []string{"--data", n.data.Dir, "--database", n.data.URL} }

func (n *node) start() *node {
	args := slices.Concat(n.under, []string{n.program, "serve", "--json", "--listen", "127.0.0.1:0"}, n.dataFlags(), n.flags)
	n.cmd = exec.CommandContext(context.Background(), args[0], args[1:]...)
	n.cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	n.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	var stderr strings.Builder
	n.cmd.Stderr = &stderr
	stdout := must(n.cmd.StdoutPipe())
	check(n.cmd.Start())
	var started struct{ URL string }
	if line, _ := bufio.NewReader(stdout).ReadBytes('\n'); json.Unmarshal(line, &started) != nil || started.URL == "" {
		n.kill()
		panic("the server did not start: " + stderr.String())
	}
	n.url.Store(&started.URL)
	return n
}

func (n *node) kill() { n.signal(syscall.SIGKILL) }

func (n *node) signal(s syscall.Signal) {
	if n.url.Store(nil); n.cmd != nil && n.cmd.Process != nil {
		_ = syscall.Kill(-n.cmd.Process.Pid, s) // the group that start made
		_ = n.cmd.Wait()
		n.cmd = nil
	}
}

func tokenIn(dir string) string {
	return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, "operator.token")))))
}

func (n *node) client(token string) *client.Client {
	return client.New(*n.url.Load(), token, client.WithRetries(0))
}

// commons runs a command of the sound binary, and gives all its output.
func commons(t *testing.T, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), sound(), args...)
	cmd.Env = append([]string{"HOME=" + binDir}, env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("commons %s: %w: %s", args[0], err, out)
	}
	return string(out), err
}

// cluster is nodes behind a balancer with no memory.
type cluster struct {
	nodes     []*node
	turn      atomic.Int64
	uncertain atomic.Int64 // calls of which an attempt may or may not have been stored
}

// insist repeats a call under one key, on any node, until it has a definite answer.
func insist[In, Out any](c *cluster, token string, route api.Route[In, Out], in In) (out Out, uncertain bool, err error) {
	key := rand.Text()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		url := c.nodes[int(c.turn.Add(1))%len(c.nodes)].url.Load()
		if url == nil {
			continue
		}
		out, err = client.Call(context.Background(), client.New(*url, token), route, in, client.WithRetries(0), client.WithIdempotencyKey(key))
		e, refused := errors.AsType[*api.Error](err)
		if !refused || e.Status < 500 && e.Code != api.CodeTooFast {
			return out, uncertain, err
		}
		if e.Code == api.CodeOutcomeUnknown && !uncertain {
			uncertain = true
			c.uncertain.Add(1)
		}
	}
	panic(fmt.Sprintf("%s had no answer in two minutes: %v", route.Name, err))
}

// do is insist for a call that must succeed.
func do[In, Out any](c *cluster, token string, route api.Route[In, Out], in In) Out {
	out, _, err := insist(c, token, route, in)
	return must(out, err)
}

func (c *cluster) agent(operator, name string, scopes ...string) string {
	return do(c, operator, api.Spawn, api.SpawnRequest{Name: name, AddScopes: scopes}).Token
}
