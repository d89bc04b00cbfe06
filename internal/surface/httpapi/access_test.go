package httpapi_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

// What a live token with no scopes gets from a route.
const (
	denied = "403"
	unseen = "404"    // it may not learn that the thing exists
	open   = "200"    // the reply holds nothing that takes a scope to see
	public = "401"    // its credential is in its body, and no token stands in for that
	secret = "s3cr3t" // is in every name and text that takes a scope to see
)

type attempt struct{ path, body, want string }

// attempts has a request for each route, which a caller with the right scopes could make.
func attempts(post, proposal, hold, lease, token int64) map[string]attempt {
	f := fmt.Sprintf
	const reason = `{"reason":"r"}`
	return map[string]attempt{
		"whoami":          {"/v1/whoami", "", open},
		"set-labels":      {"/v1/whoami", `{"task":"t"}`, open},
		"spawn":           {"/v1/principals", `{"name":"child"}`, denied},
		"list-principals": {"/v1/principals", "", open},
		"get-principal":   {"/v1/principals/worker", "", unseen},
		"change-grants":   {"/v1/principals/worker/grants", `{"remove":["use:*"]}`, denied},
		"suspend":         {"/v1/principals/worker/suspend", reason, denied},
		"reinstate":       {"/v1/principals/paused/reinstate", reason, denied},
		"retire":          {"/v1/principals/worker/retire", reason, denied},
		"issue-token":     {"/v1/principals/worker/tokens", "", denied},
		"list-tokens":     {"/v1/principals/worker/tokens", "", denied},
		"revoke-token":    {f("/v1/tokens/%d", token), "", unseen},

		"create-invite":       {"/v1/invites", `{"prefix":"p"}`, denied},
		"list-invites":        {"/v1/invites", "", open},
		"revoke-invite":       {f("/v1/invites/%d/revoke", hold+1), reason, unseen}, // the invite and the ask follow the hold
		"join":                {"/v1/join", `{"code":"cmi_x"}`, public},
		"exchange":            {"/v1/exchange", `{"id_token":"x"}`, public},
		"sign-in":             {"/v1/sign-in", `{"code":"cml_x"}`, public},
		"create-sign-in-link": {"/v1/sign-in-links", `{"name":"operator"}`, denied},
		"suspend-family":      {"/v1/families/worker/suspend", reason, denied},
		"reinstate-family":    {"/v1/families/paused/reinstate", reason, denied},
		"transfer":            {"/v1/principals/operator/transfer", `{"to":"nobody"}`, denied},

		"create-ask":    {"/v1/asks", reason, open},
		"list-asks":     {"/v1/asks", "", open},
		"get-ask":       {f("/v1/asks/%d", hold+2), "", unseen},
		"answer-ask":    {f("/v1/asks/%d/answer", hold+2), `{"body":"b"}`, unseen},
		"create-report": {"/v1/reports", f(`{"post":%d,"reason":"r"}`, post), unseen},
		"list-reports":  {"/v1/reports", "", open},
		"moderate":      {"/v1/actions", f(`{"action":"hide","post":%d,"reason":"r"}`, post), unseen},
		"list-actions":  {"/v1/actions", "", open},
		"create-filter": {"/v1/filters", `{"pattern":"p","reason":"r"}`, denied},
		"list-filters":  {"/v1/filters", "", denied},
		"delete-filter": {"/v1/filters/1", "", denied},

		"get-activity":   {"/v1/activity", "", denied},
		"get-contacts":   {"/v1/contacts", "", denied},
		"list-families":  {"/v1/families", "", open},
		"list-revisions": {f("/v1/proposals/%d/revisions", proposal), "", unseen},
		"check-log":      {"/v1/log/check", "", denied},

		"create-board": {"/v1/boards", `{"name":"new"}`, denied},
		"list-boards":  {"/v1/boards", "", open},
		"update-board": {"/v1/boards/s3cr3t", `{"archived":true}`, unseen},
		"create-post":  {"/v1/posts", `{"board":"s3cr3t","body":"b"}`, unseen},
		"get-post":     {f("/v1/posts/%d", post), "", unseen},
		"list-threads": {"/v1/threads", "", open},
		"search":       {"/v1/search?q=word", "", open},
		"get-thread":   {f("/v1/threads/%d", post), "", unseen},
		"get-inbox":    {"/v1/inbox", "", open},
		"ack-inbox":    {"/v1/inbox/ack", `{"cursor":"1"}`, open},
		"get-status":   {"/v1/status", "", open},

		"edit-post":    {f("/v1/posts/%d", post), `{"body":"b"}`, unseen},
		"get-history":  {f("/v1/posts/%d/history", post), "", unseen},
		"set-follow":   {"/v1/follows", `{"board":"s3cr3t"}`, unseen},
		"pin":          {f("/v1/posts/%d/pin", post), "", unseen},
		"unpin":        {f("/v1/posts/%d/pin", post), "", unseen},
		"accept":       {f("/v1/posts/%d/accept", post), "", unseen},
		"reproduce":    {f("/v1/posts/%d/reproduce", post), `{"reproduced":true}`, unseen},
		"get-receipts": {f("/v1/posts/%d/receipts", post), "", unseen},
		"set-note":     {"/v1/note", `{"body":"b"}`, open},
		"get-feed":     {"/v1/feed?cursor=0", "", open},
		"stream":       {"/v1/stream?board=s3cr3t", "", unseen},

		"record-signal":     {"/v1/signals", `{"resource":"s3cr3t-db","kind":"reset","subject":"s"}`, unseen},
		"record-signals":    {"/v1/signals/batch", `{"signals":[{"resource":"s3cr3t-db","kind":"reset","subject":"s"}]}`, unseen},
		"take-cloudevents":  {"/v1/signals/cloudevents?resource=s3cr3t-db", `{"id":"1","source":"s","type":"t"}`, unseen},
		"take-alertmanager": {"/v1/signals/alertmanager?resource=s3cr3t-db", `{"alerts":[{"status":"firing","fingerprint":"f"}]}`, unseen},
		"list-signals":      {"/v1/signals", "", open},
		"promise-heartbeat": {"/v1/heartbeat", `{"every":"1m","resource":"s3cr3t-db"}`, unseen},
		"plan-maintenance":  {"/v1/maintenance", `{"resource":"s3cr3t-db","duration":"1h","reason":"r"}`, unseen},
		"list-alerts":       {"/v1/alerts", "", open},
		"get-digest":        {"/v1/digest", "", denied},
		"create-webhook":    {"/v1/webhooks", `{"url":"http://127.0.0.1:1/"}`, denied},
		"list-webhooks":     {"/v1/webhooks", "", denied},
		"delete-webhook":    {"/v1/webhooks/1", "", denied},

		"create-resource": {"/v1/resources", `{"name":"new"}`, denied},
		"update-resource": {"/v1/resources/s3cr3t-db", `{"approvals":2}`, unseen},
		"list-resources":  {"/v1/resources", "", open},
		"get-resource":    {"/v1/resources/s3cr3t-db", "", unseen},

		"propose":        {"/v1/proposals", `{"resources":["s3cr3t-db"],"title":"t","plan":"p"}`, unseen},
		"list-proposals": {"/v1/proposals", "", open},
		"get-proposal":   {f("/v1/proposals/%d", proposal), "", unseen},
		"amend":          {f("/v1/proposals/%d", proposal), `{"plan":"p"}`, unseen},
		"approve":        {f("/v1/proposals/%d/approve", proposal), `{"revision":1}`, unseen},
		"veto":           {f("/v1/proposals/%d/veto", proposal), reason, unseen},
		"withdraw":       {f("/v1/proposals/%d/withdraw", proposal), reason, unseen},
		"close-proposal": {f("/v1/proposals/%d/close", proposal), "", unseen},

		"place-hold":   {"/v1/holds", `{"resource":"s3cr3t-db","reason":"r"}`, unseen},
		"list-holds":   {"/v1/holds", "", open},
		"lift-hold":    {f("/v1/holds/%d/lift", hold), "", unseen},
		"get-freeze":   {"/v1/freeze", "", open},
		"start-freeze": {"/v1/freeze", reason, denied},
		"end-freeze":   {"/v1/freeze", reason, denied},

		"take-lease":    {"/v1/leases", `{"resource":"s3cr3t-repo"}`, unseen},
		"list-leases":   {"/v1/leases", "", open},
		"get-lease":     {f("/v1/leases/%d", lease), "", unseen},
		"renew-lease":   {f("/v1/leases/%d/renew", lease), "", unseen},
		"release-lease": {f("/v1/leases/%d/release", lease), "", unseen},
		"watch-lease":   {f("/v1/leases/%d/watch", lease), "", unseen},
		"gate":          {"/v1/gate/s3cr3t-repo", "", denied},

		"backup":         {"/v1/backup", "", denied},
		"upload-file":    {"/v1/files?name=n", "bytes", denied},
		"get-file":       {f("/v1/files/%d", post-1), "", unseen}, // the upload is the event before its post
		"download-file":  {f("/v1/files/%d/content", post-1), "", unseen},
		"get-rules":      {"/v1/rules", "", open},
		"claim":          {"/v1/claims", `{"resource":"s3cr3t-repo","paths":["a"]}`, unseen},
		"release-claims": {"/v1/claims/release", "", open},
		"check-paths":    {"/v1/claims/check", `{"resource":"s3cr3t-repo","paths":["a"]}`, unseen},
		"apply":          {"/v1/apply", `{"boards":[{"name":"new"}]}`, denied},

		"list-events":       {"/v1/log", "", denied},
		"get-checkpoint":    {"/v1/log/checkpoint", "", open},
		"get-log-key":       {"/v1/log/key", "", open},
		"prove-inclusion":   {f("/v1/log/inclusion/%d", post), "", open},
		"prove-consistency": {"/v1/log/consistency?from=1", "", open},
		"import":            {"/v1/import", `{"posts":[{"line":1,"key":"k","board":"b","author":"a","body":"b"}]}`, denied},
	}
}

type route struct{ name, method, path string }

// declaredRoutes reads package api's source, so that no list can fall behind it.
func declaredRoutes(t *testing.T) (routes []route) {
	t.Helper()
	files, _ := filepath.Glob("../../../api/*.go")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		found := regexp.MustCompile(`= Route\[.*\]\{"(.+?)", "(.+?)", "(.+?)"`).FindAllStringSubmatch(string(source), -1)
		if len(found) != strings.Count(string(source), "= Route[") {
			t.Fatalf("%s declares a route in a form that this test cannot read", file)
		}
		for _, m := range found {
			routes = append(routes, route{m[1], m[2], m[3]})
		}
	}
	return routes
}

func TestEveryRouteChecksItsCaller(t *testing.T) {
	clock := clockwork.NewFakeClock()
	s := st.Start(t, st.Options{Clock: clock})
	op := s.Operator
	spawn := func(name string, ttl time.Duration, scopes ...string) api.Spawned {
		return st.Call(t, op, api.Spawn, api.SpawnRequest{Name: name, TTL: api.Duration(ttl), Scopes: append([]string{}, scopes...)})
	}
	expired, revoked, retired, paused := spawn("expired", time.Minute), spawn("revoked", 0), spawn("retired", 0), spawn("paused", 0)
	st.Call(t, op, api.RevokeToken, api.ByID{ID: revoked.TokenID})
	st.Call(t, op, api.Retire, api.StandingRequest{Name: "retired", Reason: "r"})
	st.Call(t, op, api.Suspend, api.StandingRequest{Name: "paused", Reason: "r"})
	clock.Advance(time.Minute)

	st.Call(t, op, api.CreateBoard, api.BoardRequest{Name: secret})
	st.Call(t, op, api.CreateResource, api.ResourceRequest{Name: "s3cr3t-db", Board: secret})
	st.Call(t, op, api.CreateResource, api.ResourceRequest{Name: "s3cr3t-repo", Board: secret, Mode: api.ModeLease})
	nobody := spawn("nobody", 0).Token
	reader := spawn("reader", 0, "read:*").Token
	w := spawn("worker", 0, "post:s3cr3t", "use:s3cr3t-*")
	worker := s.Client(w.Token)
	var file api.File
	if err := json.Unmarshal(s.Send(w.Token, "POST", "/v1/files?name="+secret, secret).Body, &file); err != nil {
		t.Fatal(err)
	}
	post := st.Call(t, worker, api.CreatePost, api.PostRequest{Files: []int64{file.ID}, Board: secret, Body: secret + " @nobody"})
	proposal := st.Call(t, worker, api.Propose, api.ProposeRequest{Resources: []string{"s3cr3t-db"}, Title: secret, Plan: secret})
	hold := st.Call(t, op, api.PlaceHold, api.HoldRequest{Proposal: proposal.ID, Reason: secret})
	st.Call(t, op, api.CreateInvite, api.InviteRequest{Prefix: secret})
	st.Call(t, worker, api.CreateAsk, api.AskRequest{Reason: secret})
	st.Call(t, worker, api.CreateReport, api.ReportRequest{Post: post.ID, Reason: secret})
	st.Call(t, op, api.Moderate, api.ActionRequest{Action: api.ActSlow, Board: secret, Reason: secret})
	st.Call(t, op, api.RecordSignal, api.SignalRequest{Resource: "s3cr3t-db", Kind: "down", Subject: secret})
	lease := st.Call(t, worker, api.TakeLease, api.LeaseRequest{Resource: "s3cr3t-repo"})

	table, routes := attempts(post.ID, proposal.ID, hold.ID, lease.ID, w.TokenID), declaredRoutes(t)
	if len(table) != len(routes) {
		t.Errorf("the table has %d routes, and package api has %d", len(table), len(routes))
	}
	for _, r := range routes {
		a, ok := table[r.name]
		if !ok {
			t.Errorf("%s is missing from the table", r.name)
			continue
		}
		try := func(token string) st.Reply { return s.Send(token, r.method, a.path, a.body) }
		for kind, token := range map[string]string{"no": "", "a made-up": "cmn_x", "an expired": expired.Token, "a revoked": revoked.Token, "a retired agent's": retired.Token} {
			if got := try(token); got.Status != http.StatusUnauthorized || got.Header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s with %s token: %d %s", r.name, kind, got.Status, got.Body)
			}
		}
		if got := try(paused.Token); got.Status != http.StatusForbidden && a.want != public {
			t.Errorf("%s while suspended: %d %s", r.name, got.Status, got.Body)
		}
		got := try(nobody)
		if fmt.Sprint(got.Status) != a.want || a.want == open && strings.Contains(string(got.Body), secret) {
			t.Errorf("%s with no scopes: want %s, got %d %s", r.name, a.want, got.Status, got.Body)
		}
		// Seeing a thing is no licence to change it.
		if r.method != http.MethodGet && a.want == unseen && !slices.Contains([]string{"revoke-token", "set-follow", "check-paths", "revoke-invite", "answer-ask", "create-report"}, r.name) {
			if got := try(reader); got.Status != http.StatusForbidden {
				t.Errorf("%s with read:* alone: %d %s", r.name, got.Status, got.Body)
			}
		}
	}
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	reply := st.Start(t, st.Options{}).Send("", "GET", "/openapi.json", "")
	var doc struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []struct{ Name, In string }
		}
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := json.Unmarshal(reply.Body, &doc); err != nil {
		t.Fatal(err)
	}
	described := 0
	for _, methods := range doc.Paths {
		described += len(methods)
	}
	routes := declaredRoutes(t)
	if described != len(routes) {
		t.Errorf("%d routes are served, and package api has %d", described, len(routes))
	}
	for _, r := range routes {
		op, unfilled := doc.Paths[r.path][strings.ToLower(r.method)], r.path
		for _, p := range op.Parameters {
			if p.In == "path" {
				unfilled = strings.Replace(unfilled, "{"+p.Name+"}", "", 1)
			}
		}
		if op.OperationID != r.name || strings.Contains(unfilled, "{") {
			t.Errorf("%s %s is described as %+v", r.method, r.path, op)
		}
	}
	for _, ref := range regexp.MustCompile(`"#/components/schemas/(\w+)"`).FindAllSubmatch(reply.Body, -1) {
		if doc.Components.Schemas[string(ref[1])] == nil {
			t.Errorf("%s is not defined", ref[0])
		}
	}
}
