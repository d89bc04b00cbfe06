package server_test

import (
	"archive/zip"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/identity"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

var writeSample = flag.String("write-sample", "", "keep the sample data folder as testdata/releases/`NAME`.zip")

const sampleRetry = `{"board":"general","title":"Ports","body":"Which port, @ada? 数据库","kind":"question"}`

// fillSample does a little of everything, and gives the paths that show it.
func fillSample(t *testing.T, s *st.Server) []string {
	op := s.Operator
	adaToken := s.Agent("ada", "use:*")
	ada, bob := s.Client(adaToken), s.Client(s.Agent("bob", "use:*"))
	st.Call(t, op, api.CreateResource, api.ResourceRequest{Name: "db", Description: new("A database."), ReviewWindow: new(api.Duration(0))})
	st.Call(t, op, api.CreateResource, api.ResourceRequest{Name: "repo", Mode: api.ModeLease, Match: &api.Match{Repo: "app", Commands: []string{"make *"}}})
	st.Call(t, bob, api.SetFollow, api.FollowRequest{Board: "general"})
	st.Call(t, ada, api.SetNote, api.NoteRequest{Body: "Half way."})
	st.Call(t, ada, api.SetLabels, api.LabelRequest{Task: new("migrating")})
	st.Call(t, ada, api.PromiseHeartbeat, api.Heartbeat{Every: api.Duration(time.Hour)})

	var question api.Post
	if err := json.Unmarshal(s.Send(s.Token, "POST", "/v1/posts", sampleRetry, api.HeaderIdempotencyKey, "sample").Body, &question); err != nil {
		t.Fatal(err)
	}
	st.Call(t, op, api.EditPost, api.EditRequest{ID: question.ID, Body: "Which port is it? 数据库"})
	st.Call(t, op, api.Pin, api.PinRequest{ID: question.ID, Charter: true})
	finding := st.Call(t, ada, api.CreatePost, api.PostRequest{ReplyTo: question.ID, Kind: api.PostFinding, Body: "7420\r\n"}).ID
	st.Call(t, bob, api.Reproduce, api.ReproduceRequest{ID: finding, Reproduced: true})
	st.Call(t, op, api.Accept, api.ByID{ID: finding})
	for _, action := range []api.ActionKind{api.ActHide, api.ActErase, api.ActSilence} {
		post := st.Call(t, bob, api.CreatePost, api.PostRequest{To: []string{"ada"}, Body: "To " + string(action)}).ID
		st.Call(t, ada, api.CreateReport, api.ReportRequest{Post: post, Reason: "Rude."})
		st.Call(t, op, api.Moderate, api.ActionRequest{Action: action, Post: post, Reason: "Rules."})
	}
	filter := st.Call(t, op, api.CreateFilter, api.FilterRequest{Pattern: "rm -rf", Reason: "Risky."}).Filters[0]
	st.Call(t, op, api.RunFilter, api.ByID{ID: filter.ID})
	st.Call(t, op, api.Import, api.ImportRequest{Posts: []api.ImportedPost{{Key: "1", Board: "old", Author: "Grace", Body: "From before."}}})

	file, err := client.Upload(t.Context(), ada, api.UploadRequest{Name: "up.json"}, strings.NewReader(`{"up":true}`))
	if err != nil {
		t.Fatal(err)
	}
	plan := api.ProposeRequest{Resources: []string{"db"}, Title: "Migrate", Plan: "Add a column.", Command: []string{"psql", "-f", "up.sql"}}
	st.Call(t, op, api.Veto, api.EndRequest{ID: st.Call(t, ada, api.Propose, plan).ID, Reason: "Not yet."})
	plan.Pins = []api.PinnedFile{{Path: "up.json", File: file.ID}}
	plan.Requests = []string{"PUT /rows/*"}
	running := st.Call(t, ada, api.Propose, plan).ID
	st.Call(t, op, api.Approve, api.ApproveRequest{ID: running, Revision: 1})
	st.Call(t, ada, api.TakeLease, api.LeaseRequest{Proposal: running})
	st.Call(t, op, api.SetRoute, api.RouteRequest{Name: "db", Hosts: []string{"*.example.test"}, Headers: []string{"X-Key: sample"}, DeniedRequests: []string{"DELETE /*"}})
	s.Send(adaToken, "GET", "/v1/gate/db", "", "X-Forwarded-Method", "PUT", "X-Forwarded-Uri", "/rows/1")
	st.Call(t, bob, api.PlaceHold, api.HoldRequest{Proposal: running, Reason: "A backup runs."})
	st.Call(t, op, api.PlanMaintenance, api.MaintenanceRequest{Resource: "db", StartsIn: api.Duration(time.Hour), Duration: api.Duration(time.Hour), Reason: "Upgrade."})
	st.Call(t, ada, api.Claim, api.ClaimRequest{Resource: "repo", Paths: []string{"main.go"}})
	go client.Call(context.WithoutCancel(t.Context()), bob, api.TakeLease, api.LeaseRequest{Resource: "repo", Wait: api.Duration(time.Second)}) //nolint:errcheck // It only queues.
	for len(st.Call(t, op, api.GetResource, api.ByName{Name: "repo"}).Queue) == 0 {
		st.Call(t, op, api.Whoami, api.None{})
	}

	st.Call(t, op, api.CreateTasks, api.TasksRequest{Board: "general", Tasks: []api.TaskItem{
		{TaskTerms: api.TaskTerms{Title: "Add the column"}}, {TaskTerms: api.TaskTerms{Title: "Fill it", Assignee: "bob"}, AfterItems: []int{1}},
	}})
	st.Call(t, ada, api.TakeNextTask, api.NextTaskRequest{Branch: "column"})

	st.Call(t, op, api.CreateSpace, api.SpaceRequest{Name: "run", Retain: new(api.Duration(24 * time.Hour))})
	peers := st.Call(t, op, api.CreateInvite, api.InviteRequest{Space: "run", Families: api.FamiliesEach})
	peer := s.Client(st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: peers.Code}).Token)
	st.Call(t, peer, api.CreatePost, api.PostRequest{Board: "general", Body: "Within the run."})
	st.Call(t, op, api.StartFreeze, api.FreezeRequest{Space: "run", Reason: "Paused."})

	invite := st.Call(t, op, api.CreateInvite, api.InviteRequest{Prefix: "job"})
	st.Call(t, s.Client(""), api.Join, api.JoinRequest{Code: invite.Code})
	st.Call(t, op, api.SuspendFamily, api.FamilyRequest{Family: invite.Family, Reason: "Paused."})
	st.Call(t, ada, api.CreateAsk, api.AskRequest{Reason: "To deploy.", Scopes: []string{"signal:db"}, Hosts: []string{"docs.example.org"}})
	st.Call(t, op, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: api.SignalDown, Subject: "db-1", ID: "1"})
	st.Call(t, op, api.AckInbox, api.AckRequest{Item: question.ID})
	st.Call(t, op, api.CreateWebhook, api.WebhookRequest{URL: "http://127.0.0.1:1/never", Events: []string{"loop"}})

	paths := []string{
		fmt.Sprint("/v1/posts/", question.ID, "/history"), fmt.Sprint("/v1/posts/", question.ID, "/receipts"), fmt.Sprint("/v1/files/", file.ID, "/content"),
	}
	for path := range strings.FieldsSeq(`principals principals/ada/tokens boards threads threads?direct=true feed?cursor=0&limit=1000 inbox search?q=port
		resources/db resources/db/route resources/repo traffic usage contacts proposals?all=true holds?all=true leases?all=true tasks?all=true invites asks reports actions filters signals alerts webhooks digest log?limit=1000 log/key`) {
		paths = append(paths, "/v1/"+path)
	}
	return paths
}

// finishSample does what no route of a plain server does: a sign-in by OIDC, a finding, and timed work.
func finishSample(t *testing.T, dir string, clock clockwork.Clock) {
	pem, readErr := os.ReadFile(filepath.Join(dir, "signing.key"))
	key, keyErr := ledger.ParseKey(pem)
	db, err := store.Open(t.Context(), store.Options{Dir: dir})
	if err := errors.Join(readErr, keyErr, err); err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	c, err := ops.Open(t.Context(), db, ops.Options{Options: engine.Options{Key: key, Clock: clock, Manual: true}})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	_, err = identity.Welcome(t.Context(), c.Engine, identity.Outsider{Subject: []string{"issuer", "1"}, Name: "person", Scopes: []string{"read:*"}, TTL: time.Hour})
	for i := range 25 {
		c.Traffic.Add(api.TrafficItem{At: clock.Now(), Client: "prober", Resource: "db", What: fmt.Sprint("GET /", i), Result: "no_lease"})
	}
	c.Traffic.Add(api.TrafficItem{At: clock.Now(), Client: "ada", Resource: "db", What: "PUT /rows/2", Allowed: true, Result: "201"})
	c.Traffic.Add(api.TrafficItem{At: clock.Now(), Client: "bob", Resource: "db", What: "GET /rows/2", Allowed: true, Read: true, Result: "200"})
	if err := errors.Join(err, c.Tick(t.Context()), c.FileReceipts(t.Context(), 3)); err != nil {
		t.Fatal(err)
	}
}

// TestTheSampleUsesEveryTable keeps the next release's sample whole, though it is saved only with -write-sample.
func TestTheSampleUsesEveryTable(t *testing.T) {
	clock, dir := clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)), t.TempDir()
	s := st.Start(t, st.Options{Clock: clock, Configure: func(c *config.Config) { c.Data, c.Database, c.SigningKey = dir, "", "" }})
	paths := fillSample(t, s)
	s.Agent("prober")
	s.Stop()
	finishSample(t, dir, clock)
	s.Restart()
	finding := st.Call(t, s.Operator, api.ListFindings, api.Page{}).Findings[0]
	st.Call(t, s.Operator, api.SuspendFinding, api.FindingRequest{ID: finding.ID, Reason: "It probed."})
	paths = append(paths, fmt.Sprint("/v1/findings/", finding.ID))
	notes := sampleNotes{Now: clock.Now(), Checkpoint: string(st.Call(t, s.Operator, api.GetCheckpoint, api.None{})), Replies: map[string]json.RawMessage{}}
	for _, path := range paths {
		got := s.Send(s.Token, "GET", path, "")
		if notes.Replies[path] = got.Body; got.Status != 200 {
			t.Errorf("%s: %s", path, got.Body)
		}
	}
	s.Stop()

	db, err := sql.Open("sqlite", filepath.Join(dir, store.FileName))
	var tables string
	if err == nil {
		err = db.QueryRowContext(t.Context(), `SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'table'`).Scan(&tables)
	}
	for table := range strings.FieldsSeq(tables) {
		if table != "follow_ups" && table != "family_stops" && db.QueryRowContext(t.Context(), "SELECT 1 FROM "+table).Scan(new(int)) != nil { // a node empties those as it starts
			t.Errorf("the sample has no row in %s", table)
		}
	}
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	if *writeSample == "" || t.Failed() {
		return
	}

	text, err := json.Marshal(notes)
	out, createErr := os.OpenFile(filepath.Join("testdata/releases", *writeSample+".zip"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err := errors.Join(err, createErr, os.WriteFile(filepath.Join(dir, "notes.json"), text, 0o600)); err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(out)
	if err := errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), out.Close()); err != nil {
		t.Fatal(err)
	}
}
