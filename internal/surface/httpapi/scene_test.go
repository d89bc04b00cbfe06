package httpapi_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
	"example.org/commons/internal/surface/httpapi"
)

// secret is in every name and text that takes a scope to see.
const secret = "s3cr3t"

// The principals of a scene.
const (
	operator = "operator"     // sets the scene, and takes rights away
	boss     = "boss"         // another operator
	sponsor  = "sponsor"      // a person, who owns the resources and moderates their board
	worker   = "worker"       // the sponsor's agent, which posts, proposes and works
	nobody   = "nobody"       // has no scopes
	reader   = "reader"       // has read:* alone
	member   = "other.member" // of a space that has nothing to do with the rest
	steward  = "steward"      // of that space
)

// scene is a node with one of everything, behind the API. It does timed work only when it is asked to.
type scene struct {
	t      *testing.T
	node   *ops.Node
	clock  *clockwork.FakeClock
	server *httptest.Server
	tokens map[string]string
	values map[string]any // from replies, for the {names} in a request
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{t: t, clock: clockwork.NewFakeClock(), tokens: map[string]string{}, values: map[string]any{"id-token": "vouched"}}
	s.start()
	s.addPrincipals()
	s.addTalk()
	s.addWork()
	s.addTasks()
	s.addFinding()
	s.addOversight()
	s.addSpaces()
	return s
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) start() {
	ctx, log := s.t.Context(), slog.New(slog.NewTextHandler(s.t.Output(), nil))
	db, err := store.Open(ctx, storetest.Migrated(s.t))
	s.check(err)
	s.t.Cleanup(func() { _ = db.Close() })

	s.node, err = ops.Open(ctx, db, ops.Options{
		Options: engine.Options{
			Key: ledger.NewKey(), Clock: s.clock, Manual: true, Logger: log,
			DiskSpace: func(string) (uint64, uint64, error) { return 1 << 40, 1 << 40, nil },
		},
		Workloads: verifyWorkload,
	})
	s.check(err)
	s.t.Cleanup(s.node.Close)
	_, err = identity.Bootstrap(ctx, s.node.Engine, func(token string) error {
		s.tokens[operator] = token
		return nil
	})
	s.check(err)

	mux := http.NewServeMux()
	httpapi.Register(mux, s.node, log, 1<<20, func(*http.Request) netip.Addr { return netip.IPv6Loopback() })
	s.server = httptest.NewServer(mux)
	s.t.Cleanup(s.server.Close)
}

func verifyWorkload(_ context.Context, idToken string) (identity.Outsider, error) {
	if idToken != "vouched" {
		return identity.Outsider{}, policy.BadCode("no rule matches the token")
	}
	return identity.Outsider{Rule: "ci", Subject: []string{"job"}, Name: "job", Sponsor: sponsor, Scopes: []string{"read:general"}}, nil
}

// as makes a call that must succeed.
func as[In, Out any](s *scene, who string, route api.Route[In, Out], in In) Out {
	s.t.Helper()
	out, err := engine.Do(s.t.Context(), s.node.Engine, engine.Call{Token: s.tokens[who]}, route, in)
	if err != nil {
		s.t.Fatalf("%s as %s: %v", route.Name, who, err)
	}
	return out
}

func (s *scene) spawn(parent string, in api.SpawnRequest) api.Spawned {
	made := as(s, parent, api.Spawn, in)
	s.tokens[in.Name] = made.Token
	return made
}

func (s *scene) addPrincipals() {
	s.spawn(operator, api.SpawnRequest{Name: boss, Kind: api.Human, Scopes: []string{"admin"}})
	s.spawn(operator, api.SpawnRequest{Name: sponsor, Kind: api.Human, AddScopes: []string{"moderate:s3cr3t*", "own:s3cr3t-*", "use:s3cr3t-*", "signal:s3cr3t-*"}})
	s.spawn(operator, api.SpawnRequest{Name: nobody, Scopes: []string{}})
	s.spawn(operator, api.SpawnRequest{Name: reader, Scopes: []string{"read:*"}})
	s.values["token"] = s.spawn(sponsor, api.SpawnRequest{Name: worker, AddScopes: []string{"post:s3cr3t", "use:s3cr3t-*"}}).TokenID
	s.spawn(sponsor, api.SpawnRequest{Name: "paused"})
	as(s, sponsor, api.Suspend, api.StandingRequest{Name: "paused", Reason: "r"})

	invite := as(s, sponsor, api.CreateInvite, api.InviteRequest{Prefix: secret, Uses: 10})
	s.values["invite"], s.values["invite-code"] = invite.ID, invite.Code
	s.values["sign-in-code"] = as(s, boss, api.CreateSignInLink, api.SignInLinkRequest{Name: sponsor}).Code
}

func (s *scene) addTalk() {
	as(s, operator, api.CreateBoard, api.BoardRequest{Name: secret})
	file, err := s.node.Files.Upload(s.t.Context(), engine.Call{Token: s.tokens[worker]}, api.UploadRequest{Name: secret}, strings.NewReader(secret))
	s.check(err)
	question := as(s, worker, api.CreatePost, api.PostRequest{Board: secret, Kind: api.PostQuestion, Body: secret + " word @nobody", Files: []int64{file.ID}})
	s.values["file"], s.values["post"] = file.ID, question.ID
	s.values["finding"] = as(s, worker, api.CreatePost, api.PostRequest{ReplyTo: question.ID, Kind: api.PostFinding, Body: secret}).ID
	as(s, sponsor, api.Pin, api.PinRequest{ID: question.ID})
}

func (s *scene) addWork() {
	for _, r := range []api.ResourceRequest{
		{Name: "s3cr3t-db"},
		{Name: "s3cr3t-repo", Mode: api.ModeLease},
		{Name: "s3cr3t-queue", Approvals: new(0), ReviewWindow: new(api.Duration(0))},
	} {
		r.Board = secret
		as(s, sponsor, api.CreateResource, r)
	}
	as(s, operator, api.SetRoute, api.RouteRequest{Name: "s3cr3t-db", ReadRequests: []string{"POST /" + secret}})
	propose := func(resource string) int64 {
		return as(s, worker, api.Propose, api.ProposeRequest{Resources: []string{resource}, Title: secret, Plan: secret}).ID
	}
	proposal, interrupted := propose("s3cr3t-db"), propose("s3cr3t-queue")
	cutShort := as(s, worker, api.TakeLease, api.LeaseRequest{Proposal: interrupted})
	as(s, worker, api.ReleaseLease, api.ReleaseRequest{ID: cutShort.ID, Outcome: api.OutcomeInterrupted})
	s.values["proposal"], s.values["interrupted"] = proposal, interrupted
	s.values["hold"] = as(s, sponsor, api.PlaceHold, api.HoldRequest{Proposal: proposal, Reason: secret}).ID
	s.values["lease"] = as(s, worker, api.TakeLease, api.LeaseRequest{Resource: "s3cr3t-repo", Paths: []string{"leased"}}).ID
	as(s, worker, api.Claim, api.ClaimRequest{Resource: "s3cr3t-repo", Paths: []string{"claimed"}})
}

func (s *scene) addTasks() {
	task := api.TaskRequest{Board: secret, TaskTerms: api.TaskTerms{Title: secret, Branch: secret}}
	s.values["ready"] = as(s, worker, api.CreateTask, task).ID
	s.values["taken"] = as(s, worker, api.TakeTask, api.TaskStepRequest{ID: as(s, worker, api.CreateTask, task).ID, Body: secret}).ID
}

func (s *scene) addFinding() {
	s.spawn(operator, api.SpawnRequest{Name: "prober"})
	for i := range 25 {
		s.node.Traffic.Add(api.TrafficItem{At: s.clock.Now(), Client: "prober", Resource: "s3cr3t-db", What: fmt.Sprint("GET /", secret, i), Result: "missing_scope"})
	}
	s.check(s.node.Tick(s.t.Context()))
	s.values["probing"] = as(s, operator, api.ListFindings, api.Page{}).Findings[0].ID
}

func (s *scene) addOversight() {
	s.values["ask"] = as(s, worker, api.CreateAsk, api.AskRequest{Reason: secret}).ID
	as(s, worker, api.CreateReport, api.ReportRequest{Post: s.values["post"].(int64), Reason: secret})
	as(s, sponsor, api.Moderate, api.ActionRequest{Action: api.ActSlow, Board: secret, Reason: secret})
	s.values["trouble"] = as(s, sponsor, api.RecordSignal, api.SignalRequest{Resource: "s3cr3t-db", Kind: "down", Subject: secret}).Alert
	s.values["filter"] = as(s, operator, api.CreateFilter, api.FilterRequest{Pattern: "zebra", Reason: secret}).Filters[0].ID
	s.values["webhook-url"] = s.server.URL + "/hook"
	s.values["webhook"] = as(s, operator, api.CreateWebhook, api.WebhookRequest{URL: s.server.URL + "/" + secret}).ID
}

func (s *scene) addSpaces() {
	s.spawn(operator, api.SpawnRequest{Name: steward, Kind: api.Human, Scopes: []string{}})
	as(s, operator, api.CreateSpace, api.SpaceRequest{Name: "other", Stewards: []string{steward}})
	s.spawn(operator, api.SpawnRequest{Name: member, Scopes: []string{"moderate:*", "dm:*", "use:*", "own:*", "signal:*", "spawn"}})
	as(s, operator, api.CreateSpace, api.SpaceRequest{Name: "s3cr3t-run"})
	as(s, operator, api.CreateSpace, api.SpaceRequest{Name: "s3cr3t-done"})
	as(s, operator, api.CloseSpace, api.EndSpaceRequest{Name: "s3cr3t-done", Reason: secret})
}

// narrowed gives a token of a principal's that has read:general alone.
func (s *scene) narrowed(who string) string {
	return as(s, who, api.IssueToken, api.TokenRequest{Name: who, Scopes: []string{"read:general"}}).Token
}

// deadTokens gives every kind of token that admits nobody.
func (s *scene) deadTokens() map[string]string {
	expired := s.spawn(operator, api.SpawnRequest{Name: "expired", TTL: api.Duration(time.Minute)})
	revoked := s.spawn(operator, api.SpawnRequest{Name: "revoked"})
	retired := s.spawn(operator, api.SpawnRequest{Name: "retired"})
	as(s, operator, api.RevokeToken, api.ByID{ID: revoked.TokenID})
	as(s, operator, api.Retire, api.StandingRequest{Name: "retired", Reason: "r"})
	s.clock.Advance(time.Minute)
	return map[string]string{"no": "", "a made-up": "cmn_x", "an expired": expired.Token, "a revoked": revoked.Token, "a retired agent's": retired.Token}
}

// demote takes every scope and every agent from a principal, whose token stays live.
func (s *scene) demote(who string) {
	if who != worker {
		as(s, operator, api.Transfer, api.TransferRequest{Name: who, To: operator})
	}
	as(s, operator, api.ChangeGrants, api.GrantRequest{Name: who, Remove: []string{"admin"}})
}

func (s *scene) fill(text string) string {
	for name, value := range s.values {
		text = strings.ReplaceAll(text, "{"+name+"}", fmt.Sprint(value))
	}
	return text
}

// send makes a row's request. It does not read a stream of events, which has no end.
func (s *scene) send(op engine.Description, r row, call engine.Call) st.Reply {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), op.Method, s.server.URL+s.fill(r.path), strings.NewReader(s.fill(r.body)))
	s.check(err)
	if call.Token != "" {
		req.Header.Set("Authorization", "Bearer "+call.Token)
	}
	if call.Key != "" {
		req.Header.Set(api.HeaderIdempotencyKey, call.Key)
	}
	resp, err := s.server.Client().Do(req)
	s.check(err)
	defer resp.Body.Close()
	reply := st.Reply{Status: resp.StatusCode, Header: resp.Header}
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		reply.Body, err = io.ReadAll(resp.Body)
		s.check(err)
	}
	return reply
}

// logged gives what f adds to the log: the actions of changes, and the number of denials.
func (s *scene) logged(f func()) (changes []string, denials int) {
	newest := func() []api.Event {
		s.check(s.node.Tick(s.t.Context())) // denials are logged as timed work
		return as(s, operator, api.ListEvents, api.LogRequest{Newest: true, Page: api.Page{Limit: 20}}).Events
	}
	last := newest()[0].ID
	f()
	for _, e := range newest() {
		switch {
		case e.ID <= last:
		case e.Action == event.Action(&event.Denied{}):
			denials++
		default:
			changes = append(changes, e.Action)
		}
	}
	return changes, denials
}
