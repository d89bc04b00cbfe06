package console_test

import (
	"fmt"
	"strings"
	"testing"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestAProposalShowsWhatWasDoneBesideItsPlan(t *testing.T) {
	t.Parallel()
	s, fleet := startDemo(t)
	path := fmt.Sprint("/proposals/", fleet.Vetoed)
	const planned, totals, refused = "DELETE /packages/orders-api/3.*", "2 writes and 1 read passed, and 2 were refused.", "/packages/orders-api/3.2.tgz"
	signedIn(t, s, "").get(path).has(t, 200, planned, totals, refused, "· vetoed", "· unplanned")

	st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "guest", Kind: api.Human})
	page := signedIn(t, s, "guest").get(path)
	if page.has(t, 200, planned, totals); strings.Contains(page.body, refused) {
		t.Error("a person who is not in charge reads the requests that were sent")
	}
}

func TestRequestsAreShownAsTextAndCompared(t *testing.T) {
	t.Parallel()
	s, token, p := withProposal(t)
	st.Call(t, s.Client(token), api.Amend, api.AmendRequest{ID: p.ID, Requests: []string{"PUT /<i>*"}})
	st.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 2})
	st.Call(t, s.Client(token), api.TakeLease, api.LeaseRequest{Proposal: p.ID})
	s.Send(token, "GET", "/v1/gate/db", "", "X-Forwarded-Method", "PUT", "X-Forwarded-Uri", "/<b>")
	signedIn(t, s, "").get(fmt.Sprint("/proposals/", p.ID)).has(t, 200, "<ins>Request: PUT /&lt;i&gt;*</ins>", "<code>PUT /&lt;b&gt;</code>")
}

func TestAHostIsGrantedWithOneButton(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	ask := st.Call(t, s.Client(s.Agent("ada")), api.CreateAsk, api.AskRequest{Reason: "For the docs.", Hosts: []string{"docs.test"}})
	v := signedIn(t, s, "")
	v.get("/").has(t, 200, "to reach <code>docs.test</code>")
	v.get(fmt.Sprint("/asks/", ask.ID)).has(t, 200, "A request for hosts", "A grant makes docs-test-host", `name="grant"`)
	v.act("/", "answer-ask", "id", ask.ID, "grant", true).has(t, 200)
	if route := st.Call(t, s.Operator, api.GetRoute, api.ByName{Name: "docs-test-host"}); fmt.Sprint(route.Hosts) != "[docs.test]" {
		t.Errorf("the route is %+v", route)
	}
}
