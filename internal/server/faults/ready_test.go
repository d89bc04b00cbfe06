//go:build linux

package faults

import (
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// status gives the status of a GET.
func (n *node) status(path, token string) int {
	req := must(http.NewRequestWithContext(n.t.Context(), http.MethodGet, *n.url.Load()+path, nil))
	req.Header.Set("Authorization", "Bearer "+token)
	reply := must(http.DefaultClient.Do(req)) //nolint:bodyclose // The next line does.
	check(reply.Body.Close())
	return reply.StatusCode
}

// eventually waits for another process, whose clock the test does not have.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func TestNotReady(t *testing.T) {
	pg := newPostgres(t)
	n := newNode(t, sound(), store.Options{Dir: t.TempDir(), URL: pg.URL("postgres")}).start()
	c, operator := &cluster{nodes: []*node{n}}, tokenIn(n.data.Dir)
	ada := c.agent(operator, "ada", "use:*")
	do(c, operator, api.CreateResource, api.ResourceRequest{Name: "db", Mode: api.ModeOpen})
	both := func(want int) func() bool {
		return func() bool { return n.status("/readyz", "") == want && n.status("/v1/gate/db", ada) == want }
	}
	eventually(t, "it serves", both(http.StatusOK))

	// The first round meets open connections, and the second has to make new ones. Each has more calls than connections.
	pg.Signal(syscall.SIGSTOP)
	for range 2 {
		var calls sync.WaitGroup
		began := time.Now()
		for i := range 24 {
			calls.Go(func() {
				path := []string{"/readyz", "/v1/gate/db"}[i%2]
				if status := n.status(path, ada); status != http.StatusServiceUnavailable || time.Since(began) > 2*time.Second {
					t.Errorf("paused, %s gave %d after %v", path, status, time.Since(began))
				}
			})
		}
		calls.Wait()
		t.Logf("paused, all had their answer after %v", time.Since(began))
	}
	pg.Signal(syscall.SIGCONT)
	eventually(t, "it serves after the pause", both(http.StatusOK))

	readOnly := func(value string) {
		storetest.Exec(t, n.data.URL, "ALTER SYSTEM SET default_transaction_read_only = "+value)
		pg.Reload()
	}
	readOnly("on")
	eventually(t, "a read-only database is refused", both(http.StatusServiceUnavailable))
	readOnly("off")
	eventually(t, "it serves again", both(http.StatusOK))

	pg.Crash()
	pg.WriteFile("standby.signal", nil)
	pg.Start()
	do(c, ada, api.Whoami, api.None{})
	if !both(http.StatusServiceUnavailable)() {
		t.Error("a node on a standby is ready, or allows an agent")
	}
	if _, err := client.Call(t.Context(), n.client(operator), api.PlaceHold, api.HoldRequest{Resource: "db", Reason: "r"}); api.CodeOf(err) != api.CodeUnavailable {
		t.Errorf("a hold on a standby gave %v", err)
	}
	storetest.Exec(t, n.data.URL, "SELECT pg_promote()")
	eventually(t, "it is ready once promoted", func() bool { return n.status("/readyz", "") == http.StatusOK })
	if freeze := do(c, ada, api.GetFreeze, api.None{}); !freeze.Frozen {
		t.Error("the hold that was lost is forgotten")
	}
}
