package httpapi_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	st "example.org/commons/internal/server/servertest"
)

// eachOperation runs a test for every operation in the registry, with its row.
func eachOperation(s *scene, test func(*testing.T, engine.Description, row)) {
	if len(accessTable) != len(s.node.Operations()) {
		s.t.Errorf("the table has %d rows, and the registry %d operations", len(accessTable), len(s.node.Operations()))
	}
	for _, op := range s.node.Operations() {
		d := op.Describe()
		s.t.Run(d.Name, func(t *testing.T) {
			r, ok := accessTable[d.Name]
			if !ok {
				t.Fatal("it is missing from the table")
			}
			test(t, d, r)
		})
	}
}

func expect(t *testing.T, who string, got st.Reply, want answer) {
	t.Helper()
	othersWords := strings.ReplaceAll(string(got.Body), "other."+secret, "") // the rest, its member has made
	if !strings.HasPrefix(string(want), strconv.Itoa(got.Status)) || (want == open || want == own) && strings.Contains(othersWords, secret) {
		t.Errorf("%s: want %s, got %d %.600s", who, want, got.Status, got.Body)
	}
}

// These are about things that read:* does not show, or they need no more than sight.
var notRefusedToReaders = []string{"revoke-token", "revoke-invite", "answer-ask", "set-follow", "check-paths", "create-report", "wake"}

func TestEveryOperationRefusesStrangers(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	dead := s.deadTokens()
	s.values["invite-code"], s.values["sign-in-code"], s.values["id-token"] = "cmi_x", "cml_x", "x"
	eachOperation(s, func(t *testing.T, op engine.Description, r row) {
		try := func(token string) st.Reply { return s.send(op, r, engine.Call{Token: token}) }
		for kind, token := range dead {
			if op.Name == api.GetGatewayCA.Name { // it is public
				expect(t, kind+" token", try(token), open)
			} else if got := try(token); got.Status != http.StatusUnauthorized || got.Header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s token: %d %s", kind, got.Status, got.Body)
			}
		}
		if op.TakesToken() {
			expect(t, "while suspended", try(s.tokens["paused"]), denied)
		}
		expect(t, "with no scopes", try(s.tokens[nobody]), r.noScopes)
		expect(t, "as a member of another space", try(s.tokens[member]), r.member)
		expect(t, "as the steward of another space", try(s.tokens[steward]), r.steward)
		// Seeing a thing is no licence to change it.
		if op.Method != http.MethodGet && r.noScopes == unseen && !slices.Contains(notRefusedToReaders, op.Name) {
			expect(t, "with read:* alone", try(s.tokens[reader]), denied)
		}
	})
}

func TestEveryOperationHoldsItsRightfulCallerToTheRight(t *testing.T) {
	t.Parallel()
	eachOperation(newScene(t), func(t *testing.T, op engine.Description, r row) {
		t.Parallel()
		s := sceneFor(t, op)
		if changed := tryNarrowed(s, op, r); changed {
			s = sceneFor(t, op)
		}
		call := engine.Call{Token: s.tokens[r.by], Key: "once"}
		if got := s.send(op, r, call); got.Status != http.StatusOK {
			t.Fatalf("with %s's whole token: %d %s", r.by, got.Status, got.Body)
		}
		tryReplay(s, op, r, call)
	})
}

func sceneFor(t *testing.T, op engine.Description) *scene {
	s := newScene(t)
	switch probing := s.values["probing"].(int64); op.Name {
	case api.EndFreeze.Name:
		as(s, operator, api.StartFreeze, api.FreezeRequest{Reason: "r"})
	case api.ReinstateFinding.Name:
		as(s, operator, api.SuspendFinding, api.FindingRequest{ID: probing, Reason: "r"})
	case api.WatchFinding.Name:
		as(s, operator, api.ExpectFinding, api.FindingRequest{ID: probing, Reason: "r"})
	}
	return s
}

// tryNarrowed reports whether the call changed the scene.
func tryNarrowed(s *scene, op engine.Description, r row) bool {
	call := engine.Call{Token: s.narrowed(r.by)}
	changes, _ := s.logged(func() { expect(s.t, "narrowed", s.send(op, r, call), r.narrowed) })
	if len(changes) > 0 && r.narrowed != kept {
		s.t.Errorf("narrowed, it logged %v", changes)
	}
	return len(changes) > 0
}

// tryReplay takes the right away, and repeats the call. What no scope gave ends with a suspension.
func tryReplay(s *scene, op engine.Description, r row, call engine.Call) {
	replay := func(when string, want answer) {
		changes, denials := s.logged(func() { expect(s.t, when, s.send(op, r, call), want) })
		if len(changes) > 0 || want == denied && denials != 1 {
			s.t.Errorf("%s, it logged %v and %d denials", when, changes, denials)
		}
	}
	switch op.Name { // these rights pass to a new sponsor, so each has an end of its own
	case api.Exchange.Name:
		as(s, operator, api.SuspendFamily, api.FamilyRequest{Family: "oidc:ci", Reason: "r"})
	case api.Join.Name:
		as(s, operator, api.RevokeInvite, api.RevokeInviteRequest{ID: s.values["invite"].(int64), Reason: "r", KeepMembers: true})
	}
	s.demote(r.by)
	replay("replayed without the right", r.replayed)
	if r.replayed == open && op.TakesToken() || r.replayed == kept {
		as(s, operator, api.Suspend, api.StandingRequest{Name: r.by, Reason: "r"})
		replay("replayed while suspended", denied)
	}
}
