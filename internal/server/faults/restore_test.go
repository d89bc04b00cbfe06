//go:build linux

package faults

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// scene is a served Commons with an approved proposal, running work, a queue and a file.
type scene struct {
	*cluster
	t                         *testing.T
	operator, owner, ada, bob string
	approved, running         int64
	file                      api.File
	saved                     string // a checkpoint's file
}

func newScene(t *testing.T, data store.Options) *scene {
	n := newNode(t, sound(), data).start()
	s := &scene{t: t, cluster: &cluster{nodes: []*node{n}}, operator: tokenIn(data.Dir), saved: filepath.Join(t.TempDir(), "checkpoint")}
	s.ada, s.bob = s.agent(s.operator, "ada", "use:*"), s.agent(s.operator, "bob", "use:*")
	s.owner = s.agent(s.operator, "owner")
	approved := func(resource string) int64 {
		do(s.cluster, s.operator, api.CreateResource, api.ResourceRequest{Name: resource, Owners: []string{"owner"}, ReviewWindow: new(api.Duration)})
		p := do(s.cluster, s.ada, api.Propose, api.ProposeRequest{Resources: []string{resource}, Title: "t", Plan: "p"})
		return do(s.cluster, s.owner, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 1}).ID
	}
	s.approved, s.running = approved("db"), approved("deploy")
	do(s.cluster, s.ada, api.TakeLease, api.LeaseRequest{Proposal: s.running})
	do(s.cluster, s.operator, api.CreateResource, api.ResourceRequest{Name: "repo", Mode: api.ModeLease})
	do(s.cluster, s.ada, api.TakeLease, api.LeaseRequest{Resource: "repo"})
	refused(s, s.bob, api.TakeLease, api.LeaseRequest{Resource: "repo", Wait: api.Duration(time.Millisecond)}, api.CodeLeased)
	s.file = must(client.Upload(t.Context(), n.client(s.ada), api.UploadRequest{Name: "notes.txt"}, strings.NewReader("worth keeping")))
	do(s.cluster, s.ada, api.CreatePost, api.PostRequest{Board: "general", Body: "kept é 日本", Files: []int64{s.file.ID}})
	check(os.WriteFile(s.saved, []byte(do(s.cluster, s.operator, api.GetCheckpoint, api.None{})), 0o600))
	return s
}

func refused[In, Out any](s *scene, token string, route api.Route[In, Out], in In, code api.Code) {
	s.t.Helper()
	if _, _, err := insist(s.cluster, token, route, in); api.CodeOf(err) != code {
		s.t.Errorf("%s %+v: got %v (%s), want %s", route.Name, in, err, api.CodeOf(err), code)
	}
}

func (s *scene) asOperator(args ...string) string {
	return must(commons(s.t, []string{"COMMONS_URL=" + *s.nodes[0].url.Load(), "COMMONS_TOKEN=" + s.operator}, args...))
}

func (s *scene) serve(data store.Options, flags ...string) {
	s.nodes[0].kill()
	s.nodes[0] = newNode(s.t, sound(), data)
	s.nodes[0].flags = flags
	s.nodes[0].start()
	s.asOperator("log", "verify", "--checkpoint", s.saved)
	content := must(client.Download(s.t.Context(), s.nodes[0].client(s.bob), api.DownloadFile, api.ByID{ID: s.file.ID}))
	defer content.Close()
	if got := string(must(io.ReadAll(content))); got != "worth keeping" {
		s.t.Errorf("the file holds %q", got)
	}
}

// loseHistory vetoes the approved proposal, and gives the last id that was issued.
func (s *scene) loseHistory() int64 {
	do(s.cluster, s.operator, api.Veto, api.EndRequest{ID: s.approved, Reason: "it drops the table"})
	return do(s.cluster, s.ada, api.CreatePost, api.PostRequest{Board: "general", Body: "lost"}).ID
}

// checkRule checks a Commons that has just been restored to a time before lastID was issued.
func (s *scene) checkRule(lastID int64) {
	c := s.cluster
	rule := do(c, s.operator, api.ListEvents, api.LogRequest{Action: "log.restore"}).Events
	if len(rule) != 1 || rule[0].ID <= lastID || rule[0].ID >= 1<<53 {
		s.t.Fatalf("the log goes on with %+v, after id %d was issued", rule, lastID)
	}
	if origin := do(c, s.operator, api.GetLogKey, api.None{}).Origin; strings.HasPrefix(string(must(os.ReadFile(s.saved))), origin) {
		s.t.Error("the origin is the old one")
	}
	if inbox := do(c, s.operator, api.GetInbox, api.InboxRequest{Cursor: fmt.Sprint(lastID)}); !strings.Contains(fmt.Sprint(inbox), "Every revocation") {
		s.t.Errorf("past its old cursor, the operator's inbox has %+v", inbox)
	}
	refused(s, s.ada, api.TakeLease, api.LeaseRequest{Proposal: s.approved}, api.CodeFrozen)
	do(c, s.operator, api.EndFreeze, api.UnfreezeRequest{})

	refused(s, s.ada, api.Gate, api.GateRequest{Resource: "deploy"}, api.CodeNoLease)
	refused(s, s.ada, api.Gate, api.GateRequest{Resource: "repo"}, api.CodeNoLease)
	do(c, s.ada, api.TakeLease, api.LeaseRequest{Resource: "repo"}) // bob's place in the queue is gone
	for _, id := range []int64{s.approved, s.running} {
		refused(s, s.ada, api.TakeLease, api.LeaseRequest{Proposal: id}, api.CodeNotCleared)
		if p := do(c, s.ada, api.GetProposal, api.ProposalRequest{ID: id}); len(p.Approvals) > 0 {
			s.t.Errorf("proposal %d keeps %+v", id, p.Approvals)
		}
	}
	// Neither a new revision nor the owner's consent stands in for an operator's.
	do(c, s.ada, api.Amend, api.AmendRequest{ID: s.approved, Plan: "the same, reworded"})
	do(c, s.owner, api.Approve, api.ApproveRequest{ID: s.approved, Revision: 2})
	refused(s, s.ada, api.TakeLease, api.LeaseRequest{Proposal: s.approved}, api.CodeNotCleared)
	do(c, s.operator, api.Approve, api.ApproveRequest{ID: s.running, Revision: 1})
	do(c, s.ada, api.TakeLease, api.LeaseRequest{Proposal: s.running})
}

func TestRestore(t *testing.T) {
	s, file := newScene(t, storetest.Options(t)), filepath.Join(t.TempDir(), "backup.zip")
	key := must(os.ReadFile(s.nodes[0].keyFile()))
	var writers sync.WaitGroup
	write := func(posts int) {
		for range 8 {
			writers.Go(func() {
				for range posts / 8 {
					do(s.cluster, s.operator, api.CreatePost, api.PostRequest{Board: "general", Body: strings.Repeat("word ", 200)})
				}
			})
		}
	}
	write(rounds(80, 20_000))
	writers.Wait()
	write(200) // while the backup is taken
	began := time.Now()
	out := s.asOperator("backup", file)
	t.Logf("backup in %v: %s", time.Since(began), out)
	writers.Wait()

	// The second time, what is lost is the history of the first restore.
	for range 2 {
		lastID, into := s.loseHistory(), storetest.Options(t)
		check(os.WriteFile(filepath.Join(into.Dir, "signing.key"), key, 0o600))
		began := time.Now()
		must(commons(t, nil, "restore", file, "--data", into.Dir, "--database", into.URL))
		t.Logf("restore in %v", time.Since(began))
		if _, err := commons(t, nil, "restore", file, "--data", into.Dir, "--database", into.URL); err == nil {
			t.Error("a restore replaced data")
		}
		s.serve(into)
		s.checkRule(lastID)
	}
}

// TestRestoreWithPgDump runs the commands of docs/operating.md.
func TestRestoreWithPgDump(t *testing.T) {
	pg, dir := newPostgres(t), t.TempDir()
	s := newScene(t, store.Options{Dir: t.TempDir(), URL: pg.URL("postgres")})
	data := store.Options{Dir: s.nodes[0].data.Dir, URL: pg.URL("restored")}
	check(os.WriteFile(filepath.Join(dir, "commons.toml"), fmt.Appendf(nil, "data = %q\n", data.Dir), 0o600))
	typeIn := func(first string) {
		block := regexp.MustCompile("(?s)```sh\n(" + first + ".*?)```").FindSubmatch(must(os.ReadFile("../../../docs/operating.md")))
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", string(block[1]))
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + pg.Bin + ":" + filepath.Dir(sound()) + ":" + os.Getenv("PATH"), "OLD=" + pg.URL("postgres"), "NEW=" + data.URL}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	typeIn("pg_dump")
	lastID := s.loseHistory()
	storetest.Exec(t, pg.URL("postgres"), "CREATE DATABASE restored")
	typeIn("pg_restore")
	s.serve(data)
	s.checkRule(lastID)
}

func TestMove(t *testing.T) {
	data := store.Options{Dir: t.TempDir(), URL: storetest.PostgresURL(t)}
	s := newScene(t, store.Options{Dir: data.Dir})
	fails := func(want string, args ...string) {
		t.Helper()
		if out, err := commons(t, nil, args...); err == nil || !strings.Contains(out, want) {
			t.Errorf("%v: got %q, want a failure that says %q", args, out, want)
		}
	}
	fails("Stop it first", "move", "--data", data.Dir, "--to", data.URL)
	s.nodes[0].signal(syscall.SIGTERM)
	taken := newNode(t, sound(), store.Options{Dir: t.TempDir(), URL: storetest.PostgresURL(t)}).start()
	fails("holds a Commons already", "move", "--data", data.Dir, "--to", taken.data.URL)

	must(commons(t, nil, "move", "--data", data.Dir, "--to", data.URL))
	fails("was moved to PostgreSQL", "serve", "--data", data.Dir, "--listen", "127.0.0.1:0")
	s.serve(data)
	do(s.cluster, s.ada, api.Gate, api.GateRequest{Resource: "deploy"})
	do(s.cluster, s.ada, api.TakeLease, api.LeaseRequest{Proposal: s.approved})
}
