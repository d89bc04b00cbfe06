//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store/storetest"
)

// TestCrash kills the server again and again while eight agents post and retry, and a ninth reads its inbox.
func TestCrash(t *testing.T) {
	n := newNode(t, sound(), storetest.Options(t)).start()
	c, operator := &cluster{nodes: []*node{n}}, tokenIn(n.data.Dir)
	reader := c.agent(operator, "reader")

	var mu sync.Mutex
	acknowledged := map[string]int64{}
	permits := make(chan struct{})
	var writers sync.WaitGroup
	for w := range 8 {
		token := c.agent(operator, fmt.Sprint("writer-", w))
		writers.Go(func() {
			i := 0
			for range permits {
				i++
				body := fmt.Sprintf("@reader %d of writer %d", i, w)
				post := do(c, token, api.CreatePost, api.PostRequest{Board: "general", Body: body})
				mu.Lock()
				acknowledged[body] = post.ID
				mu.Unlock()
			}
		})
	}
	// It acknowledges as it goes, so an item that turned up behind its cursor would be missed.
	var received []api.Post
	var reading sync.WaitGroup
	reading.Go(func() {
		for len(received) == 0 || received[len(received)-1].Body != "@reader end" {
			inbox := do(c, reader, api.GetInbox, api.InboxRequest{Wait: api.Duration(time.Second)})
			for _, item := range inbox.Items {
				received = append(received, item.Post)
			}
			do(c, reader, api.AckInbox, api.AckRequest{Cursor: inbox.Cursor})
		}
	})

	random, saved, kills := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "checkpoint"), rounds(10, 1000)
	post := func(n int) {
		for range n {
			permits <- struct{}{}
		}
	}
	for round := range kills {
		post(random.IntN(20))
		check(os.WriteFile(saved, []byte(do(c, operator, api.GetCheckpoint, api.None{})), 0o600))
		post(8 + random.IntN(20)) // so that every writer is busy at the kill
		n.kill()
		n.start()
		if _, err := commons(t, nil, append([]string{"log", "verify", "--checkpoint", saved}, n.dataFlags()...)...); err != nil {
			t.Errorf("after kill %d: %v", round+1, err)
			break
		}
	}
	close(permits)
	writers.Wait()
	do(c, operator, api.CreatePost, api.PostRequest{Board: "general", Body: "@reader end"})
	reading.Wait()

	var stored []api.Post
	for page := (api.Page{Limit: 1000}); ; {
		list := do(c, operator, api.ListThreads, api.ListThreadsRequest{Board: "general", Page: page})
		for _, thread := range list.Threads {
			stored = append(stored, api.Post{ID: thread.ID, Body: thread.Title})
		}
		if page.Cursor = list.Next.Next; page.Cursor == "" {
			break
		}
	}
	for where, posts := range map[string][]api.Post{"the board": stored[1:], "the inbox": received[:len(received)-1]} {
		seen := map[int64]bool{}
		for _, p := range posts {
			if acknowledged[p.Body] != p.ID || seen[p.ID] {
				t.Errorf("%s has %q as %d, and it was acknowledged once, as %d", where, p.Body, p.ID, acknowledged[p.Body])
			}
			seen[p.ID] = true
		}
		if len(seen) != len(acknowledged) {
			t.Errorf("%s has %d posts of the %d that were acknowledged", where, len(seen), len(acknowledged))
		}
	}
	if c.uncertain.Load() == 0 {
		t.Error("no kill caught a write in flight")
	}
	t.Logf("%d kills, %d posts acknowledged, %d writes cut off and retried", kills, len(acknowledged), c.uncertain.Load())
}
