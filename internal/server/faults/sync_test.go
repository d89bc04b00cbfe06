//go:build linux

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store"
)

// TestSync watches the server's system calls, since a kill loses nothing that the kernel has.
func TestSync(t *testing.T) {
	t.Parallel()
	posts := rounds(80, 2000)
	if replies, early := tracedReplies(t, sound(), posts); replies != posts+1 || early != 0 {
		t.Errorf("of %d replies in the trace, %d left before their sync; %d were sent", replies, early, posts+1)
	}
	t.Logf("%d replies were traced", posts+1)
}

func TestSyncFindsAPlantedBug(t *testing.T) {
	t.Parallel()
	replies, early := tracedReplies(t, planted(t), 16)
	if early == 0 {
		t.Error("a server that does not sync passed")
	}
	t.Logf("%d of %d replies came before their sync", early, replies)
}

func tracedReplies(t *testing.T, program string, posts int) (replies, early int) {
	trace := filepath.Join(t.TempDir(), "trace")
	n := newNode(t, program, store.Options{Dir: t.TempDir()})
	n.under = []string{servertest.Program(t, "strace"), "-f", "-y", "-s", "9000", "-o", trace, "-e", "trace=write,pwrite64,fsync,fdatasync"}
	c, operator := &cluster{nodes: []*node{n.start()}}, tokenIn(n.data.Dir)
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range posts / 8 {
				do(c, operator, api.CreatePost, api.PostRequest{Board: "general", Body: fmt.Sprintf("mark-%d-%d.", w, i)})
			}
		})
	}
	writers.Wait()
	must(client.Upload(t.Context(), n.client(operator), api.UploadRequest{Name: "mark-9-9.txt"}, strings.NewReader("mark-9-9.")))
	n.signal(syscall.SIGTERM)
	return readTrace(string(must(os.ReadFile(trace))))
}

// readTrace counts the replies that carry a mark, and those that began before
// each file that the mark was written to had been synced.
func readTrace(trace string) (replies, early int) {
	type written struct{ file, mark string }
	var (
		call     = regexp.MustCompile(`^(\d+) +(?:(\w+)\(\d+<([^>]*)>|<\.\.\. (\w+) resumed>)`)
		marks    = regexp.MustCompile(`mark-\d+-\d+\.`)
		seen     = map[written]bool{}
		stored   = map[string]bool{}
		owed     = map[string]int{}      // syncs, by mark
		unsynced = map[string][]string{} // marks, by file
		syncing  = map[string][]string{} // marks, by thread
	)
	for line := range strings.Lines(trace) {
		m := call.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		thread, name, file := m[1], m[2]+m[4], m[3]
		switch {
		case strings.HasSuffix(name, "sync"):
			if file != "" { // it covers only what was written before it began
				syncing[thread], unsynced[file] = unsynced[file], nil
			}
			if strings.HasSuffix(line, "= 0\n") {
				for _, mark := range syncing[thread] {
					owed[mark]--
				}
				delete(syncing, thread)
			}
		case strings.HasPrefix(file, "socket:"):
			if mark := marks.FindString(line); mark != "" {
				if replies++; !stored[mark] || owed[mark] > 0 {
					early++
				}
			}
		case strings.HasSuffix(file, "commons.db-wal"), strings.Contains(file, "/incoming/"):
			for _, mark := range marks.FindAllString(line, -1) {
				if !seen[written{file, mark}] {
					seen[written{file, mark}], stored[mark] = true, true
					owed[mark]++
					unsynced[file] = append(unsynced[file], mark)
				}
			}
		}
	}
	return replies, early
}
