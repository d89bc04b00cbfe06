//go:build linux

package proxytest_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/gateway/httpproxy/proxytest"
)

// confine has a shell's programs run in a network namespace whose only ways out are to some URLs on loopback.
func (s *shell) confine(urls ...string) {
	jobs := make(chan func())
	s.t.Cleanup(func() { close(jobs) })
	go func() {
		runtime.LockOSThread() // for good: the namespace is this thread's, and goes to what it starts
		for job := range jobs {
			job()
		}
	}()
	inside := func(f func() error) error {
		done := make(chan error)
		jobs <- func() { done <- f() }
		return <-done
	}
	if err := inside(func() error { return syscall.Unshare(syscall.CLONE_NEWNET) }); err != nil {
		servertest.Lacks(s.t, "a network namespace: "+err.Error())
	}
	check(inside(exec.CommandContext(s.t.Context(), servertest.Program(s.t, "ip"), "link", "set", "lo", "up").Run))
	for _, url := range urls {
		address := strings.TrimPrefix(url, "http://")
		var door net.Listener
		check(inside(func() (err error) {
			door, err = new(net.ListenConfig).Listen(s.t.Context(), "tcp", address)
			return err
		}))
		s.t.Cleanup(func() { _ = door.Close() })
		go func() {
			for conn, err := door.Accept(); err == nil; conn, err = door.Accept() {
				go carry(conn, address)
			}
		}()
	}
	s.start = func(cmd *exec.Cmd) error { return inside(cmd.Start) }
}

func carry(inner net.Conn, address string) {
	defer inner.Close()
	outer, err := new(net.Dialer).Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(outer, inner)
		_ = outer.Close()
	}()
	_, _ = io.Copy(inner, outer)
}

var firstID = regexp.MustCompile(`"id": ?(\d+)`)

func idIn(json string) string { return firstID.FindStringSubmatch(json)[1] }

// An agent installs from the mirror, cannot write to it, asks, is granted, proposes, writes what it proposed and nothing else, and is cut off.
func sandbox(t *testing.T, w world) {
	servertest.Program(t, "curl")
	mirror, begun := startMirror(t), make(chan struct{})
	docs := proxytest.Start(t, "docs", proxytest.Plain, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "how to publish")
		if r.URL.Path == "/endless" {
			_ = http.NewResponseController(w).Flush()
			close(begun)
			<-r.Context().Done()
		}
	}))
	operator, ada := w.operator, w.ada
	operator.write("headers", "Authorization: Bearer "+registrySecret)
	w.route(mirror, "open", "--headers-file headers --read-requests 'POST /-/npm/v1/security/*'")
	operator.useMirror(mirror)
	operator.writePackage("pad", "pad")
	operator.ok(`eval "$(commons env)" && cd pad && npm publish`)
	operator.ok("commons resource update site --mode proposal --approvals 1 --review-window 0s")
	operator.ok("commons resource create docs --mode lease --reads open && commons route set docs --private --inspect --hosts " + docs.Host)

	around := "curl -sSf --noproxy '*' " + strings.Replace(docs.URL, "docs"+proxytest.Domain, "127.0.0.1", 1)
	ada.ok(around, "how to publish")
	ada.confine(w.URL, w.Gateway.HTTP)
	ada.fails(around, "Failed to connect")

	ada.useMirror(mirror)
	ada.writePackage("tool", "tool")
	ada.writePackage("notes", "notes")
	ada.ok(`cd tool && npm install pad && node -p 'require("pad")'`, "this is pad")
	ada.fails("cd tool && npm publish", "needs a cleared proposal")
	ada.fails("curl -sS --fail-with-body -X MKCOL "+mirror.URL+"/hello-other-agents", "needs a cleared proposal")

	ada.fails("curl -sS --fail-with-body "+docs.URL, "commons ask")
	ask := idIn(ada.ok("commons ask --json 'To read how to publish' --hosts " + docs.Host))
	operator.ok("commons answer --grant " + ask)
	ada.ok("curl -sSf "+docs.URL, "how to publish")

	proposal := idIn(ada.ok("commons propose --json site --title 'Publish tool' --plan 'Its first version.' --requests 'PUT /tool'"))
	operator.ok("commons approve " + proposal + " --revision 1")
	run := "commons run --keep --proposal " + proposal + " -- "
	ada.ok("cd tool && " + run + "npm publish")
	ada.fails("cd notes && "+run+"npm publish", "not among the requests")

	ada.ok("commons env > gateway.sh")
	ada.first = ". ./gateway.sh"
	download := ada.begin("curl -sSfN " + docs.URL + "/endless")
	select {
	case <-begun:
	case <-time.After(time.Minute):
		t.Fatal("the download did not begin")
	}
	operator.ok("commons suspend ada --reason 'that is enough'")
	if out, err := download(); err == nil {
		t.Errorf("the download ended as if whole: %s", out)
	}
	ada.fails("curl -v "+mirror.URL+"/pad", "403 Commons: ", "suspended")
	for _, r := range mirror.Seen() {
		if write := r.Method + " " + r.URL.Path; r.Method != http.MethodGet && write != "PUT /pad" && write != "PUT /tool" && !strings.HasPrefix(write, "POST /-/npm/v1/security/") {
			t.Errorf("the mirror got %s", write)
		}
	}
	operator.ok("commons traffic --principal ada", "MKCOL "+mirror.URL+"/hello-other-agents", "PUT "+mirror.URL+"/tool", "PUT "+mirror.URL+"/notes")
}
