package ops_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
)

// barred is what the filter of these tests matches.
const barred = "zebra"

// stage has an agent, speaker, with every power that an agent can have, and things to use them on.
type stage struct {
	*estate
	speaker, bystander engine.Call
	posted, proposal   int64
}

func newStage(t *testing.T) *stage {
	e := newEstate(t, api.ResourceRequest{})
	s := &stage{estate: e, speaker: e.agent("speaker", "spawn", "use:*", "own:*", "moderate:*", "signal:*"), bystander: e.human("bystander")}
	e.update(api.ResourceRequest{Owners: []string{"owner", "speaker"}})
	e.resource("repo", api.ResourceRequest{Mode: api.ModeLease})
	e.spawn(s.speaker, "child")
	s.posted, s.proposal = e.post(e.dev, "general", "hello"), e.propose(e.dev)
	return s
}

func (s *stage) filter(effect api.FilterEffect) {
	must(do(s, api.CreateFilter, s.op, api.FilterRequest{Pattern: barred, Effect: effect, Reason: "r"}))
}

func (s *stage) silence() {
	must(do(s, api.Moderate, s.op, api.ActionRequest{Action: api.ActSilence, Name: "speaker", Reason: "r"}))
}

var restraints = map[string]func(*stage){
	"a silence":             (*stage).silence,
	"a filter that refuses": func(s *stage) { s.filter(api.FilterRefuse) },
	"a filter that hides":   func(s *stage) { s.filter(api.FilterHide) },
}

// says makes a call as the speaker, and gives its reply as JSON.
func says[In, Out any](s *stage, route api.Route[In, Out], in In) func() (string, error) {
	return func() (string, error) {
		out, err := do(s, route, s.speaker, in)
		return string(must(json.Marshal(out))), err
	}
}

// readsBarred reports whether the bystander, who is no operator, can read the word anywhere.
func (s *stage) readsBarred() bool {
	all := []any{
		must(do(s, api.ListHolds, s.bystander, api.ListHoldsRequest{All: true})),
		must(do(s, api.ListProposals, s.bystander, api.ListProposalsRequest{All: true})),
		must(do(s, api.ListSignals, s.bystander, api.ListSignalsRequest{})),
	}
	return strings.Contains(string(must(json.Marshal(all))), barred) || len(s.sees(s.bystander, s.proposal, barred)) > 0
}

type stop struct {
	call   func() (string, error)
	action string // of its event
	shows  string // in its reply, as the effect
}

// stops gives every act with a reason that an agent can take, in an order in which each can succeed.
func (s *stage) stops(why string) []stop {
	own, working := s.propose(s.speaker), s.cleared(s.speaker)
	lease := must(s.lease(s.speaker, working)).ID
	plain := must(do(s, api.TakeLease, s.speaker, api.LeaseRequest{Resource: "repo"})).ID
	hold := must(s.hold(s.speaker, s.proposal, 0)).ID
	invite := must(do(s, api.CreateInvite, s.speaker, api.InviteRequest{Prefix: "batch"}))
	moderate := func(in api.ActionRequest) stop {
		in.Reason = why
		return stop{says(s, api.Moderate, in), "moderation." + string(in.Action), `"action":"` + string(in.Action)}
	}
	child, family := api.StandingRequest{Name: "child", Reason: why}, api.FamilyRequest{Family: invite.Family, Reason: why}
	return []stop{
		{says(s, api.ReleaseLease, api.ReleaseRequest{ID: plain, Reason: why}), "lease.release", `"outcome":"done"`},
		{says(s, api.ReleaseLease, api.ReleaseRequest{ID: lease, Outcome: api.OutcomeInterrupted, Reason: why}), "lease.release", `"outcome":"interrupted"`},
		{says(s, api.CloseProposal, api.CloseRequest{ID: working, Reason: why}), "proposal.close", `"state":"failed"`},
		{says(s, api.Withdraw, api.EndRequest{ID: own, Reason: why}), "proposal.withdraw", `"state":"withdrawn"`},
		{says(s, api.LiftHold, api.LiftRequest{ID: hold, Reason: why}), "hold.lift", `"lifted_at"`},
		{says(s, api.Approve, api.ApproveRequest{ID: s.proposal, Revision: 1, Reason: why}), "proposal.approve", `"by":"speaker"`},
		{says(s, api.PlaceHold, api.HoldRequest{Proposal: s.proposal, Reason: why}), "hold.place", `"by":"speaker"`},
		{says(s, api.PlaceHold, api.HoldRequest{Resource: "db", Reason: why}), "hold.place", `"by":"speaker"`},
		{says(s, api.PlanMaintenance, api.MaintenanceRequest{Resource: "db", Duration: api.Duration(time.Minute), Reason: why}), "maintenance.plan", `"maintenance":true`},
		{says(s, api.Veto, api.EndRequest{ID: s.proposal, Reason: why}), "proposal.veto", `"state":"vetoed"`},
		{says(s, api.CreateReport, api.ReportRequest{Post: s.posted, Reason: why}), "post.report", `"by":"speaker"`},
		moderate(api.ActionRequest{Action: api.ActHide, Post: s.posted}),
		moderate(api.ActionRequest{Action: api.ActLock, Post: s.posted}),
		moderate(api.ActionRequest{Action: api.ActSlow, Board: "general", Duration: api.Duration(time.Minute)}),
		moderate(api.ActionRequest{Action: api.ActSilence, Name: "dev"}),
		moderate(api.ActionRequest{Action: api.ActSuspend, Name: "child"}),
		{says(s, api.Reinstate, child), "principal.reinstate", `"state":"`},
		{says(s, api.Suspend, child), "principal.suspend", `"state":"suspended"`},
		{says(s, api.Retire, child), "principal.retire", `"state":"retired"`},
		{says(s, api.SuspendFamily, family), "family.suspend", invite.Family},
		{says(s, api.ReinstateFamily, family), "family.reinstate", invite.Family},
		{says(s, api.RevokeInvite, api.RevokeInviteRequest{ID: invite.ID, Reason: why}), "invite.revoke", `"revoked_at"`},
	}
}

func TestAStopTakesEffectWithItsWordsWithheld(t *testing.T) {
	for name, restrain := range restraints {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			stops := s.stops(barred + " @bystander")
			restrain(s)
			s.inbox(s.bystander)
			for _, stop := range stops {
				before := s.lastEvent()
				reply, err := stop.call()
				if err != nil || !strings.Contains(reply, stop.shows) || strings.Contains(reply, barred) {
					t.Fatalf("%s: %v %s", stop.action, err, reply)
				}
				if !s.keptForOperators(s.eventsSince(before), stop.action) {
					t.Errorf("%s: the log has %+v", stop.action, s.eventsSince(before))
				}
				if told := s.inbox(s.bystander); strings.Contains(told, string(api.ItemMention)) || s.readsBarred() {
					t.Errorf("%s: the words reached a bystander, who was told %q", stop.action, told)
				}
			}
		})
	}
}

// keptForOperators reports whether an event of the action keeps the word as withheld, and no event has it otherwise.
func (s *stage) keptForOperators(events []api.Event, action string) (kept bool) {
	for _, e := range events {
		for _, text := range e.Texts {
			switch {
			case !strings.Contains(text.Body, barred):
			case text.Name != event.TextWithheld:
				return false
			case e.Action == action:
				kept = true
			}
		}
	}
	return kept
}

func TestASignalCountsWithItsSubjectWithheld(t *testing.T) {
	for name, restrain := range restraints {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			restrain(s)
			equal(t, must(do(s, api.RecordSignal, s.speaker, api.SignalRequest{Resource: "db", Kind: api.SignalDown, Subject: barred})).Recorded, 1)
			check(s.Tick(ctx))
			equal(t, len(must(do(s, api.ListSignals, s.bystander, api.ListSignalsRequest{})).Signals), 1)
			equal(t, s.readsBarred(), false)
		})
	}
}

// talk gives every call in which the word is the act itself, outside a post's title and body.
func (s *stage) talk() map[string]func() (string, error) {
	word, db := barred, []string{"db"}
	upload := func(name, content string) func() (string, error) {
		return func() (string, error) { return "", errOf(s.send(s.speaker, api.UploadRequest{Name: name}, content)) }
	}
	return map[string]func() (string, error){
		"a label":                  says(s, api.SetLabels, api.LabelRequest{Task: &word}),
		"a child's label":          says(s, api.Spawn, api.SpawnRequest{Name: "other", Labels: api.Labels{Model: word}}),
		"a note":                   says(s, api.SetNote, api.NoteRequest{Body: word}),
		"a board's description":    says(s, api.CreateBoard, api.BoardRequest{Name: "other", Description: word}),
		"a resource's description": says(s, api.UpdateResource, api.ResourceRequest{Name: "db", Description: &word}),
		"an applied description":   says(s, api.Apply, api.ApplyRequest{Boards: []api.UpdateBoardRequest{{Name: "general", Description: &word}}}),
		"a file's name":            upload(word+".txt", "text"),
		"a file's content":         upload("notes.txt", "a "+word),
		"a direct message":         says(s, api.CreatePost, api.PostRequest{To: []string{"bystander"}, Body: word}),
		"a command":                says(s, api.Propose, api.ProposeRequest{Resources: db, Title: "t", Plan: "p", Command: []string{"echo", word}}),
	}
}

// names gives every call in which the word is a name, a path or a pattern that another principal can read.
func (s *stage) names() map[string]func() (string, error) {
	paths, scopes := []string{"src/" + barred}, []string{"use:" + barred}
	code := must(do(s, api.CreateInvite, s.speaker, api.InviteRequest{Prefix: "batch"})).Code
	own := s.propose(s.speaker)
	return map[string]func() (string, error){
		"a child's name":           says(s, api.Spawn, api.SpawnRequest{Name: barred}),
		"a child's scopes":         says(s, api.Spawn, api.SpawnRequest{Name: "first", Scopes: scopes}),
		"a child's added scopes":   says(s, api.Spawn, api.SpawnRequest{Name: "second", AddScopes: scopes}),
		"a grant":                  says(s, api.ChangeGrants, api.GrantRequest{Name: "child", Add: scopes}),
		"a token's scopes":         says(s, api.IssueToken, api.TokenRequest{Name: "child", Scopes: scopes}),
		"an invite's prefix":       says(s, api.CreateInvite, api.InviteRequest{Prefix: barred}),
		"an invite's scopes":       says(s, api.CreateInvite, api.InviteRequest{Prefix: "other", Scopes: scopes}),
		"an invite's added scopes": says(s, api.CreateInvite, api.InviteRequest{Prefix: "other", AddScopes: scopes}),
		"a joiner's name":          says(s, api.Join, api.JoinRequest{Code: code, Name: barred}),
		"a joiner's label":         says(s, api.Join, api.JoinRequest{Code: code, Labels: api.Labels{Task: barred}}),
		"a board's name":           says(s, api.CreateBoard, api.BoardRequest{Name: barred}),
		"a resource's name":        says(s, api.CreateResource, api.ResourceRequest{Name: barred}),
		"a resource's match":       says(s, api.CreateResource, api.ResourceRequest{Name: "other", Match: &api.Match{Commands: []string{barred}}}),
		"a proposal's paths":       says(s, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Paths: paths}),
		"an amendment's paths":     says(s, api.Amend, api.AmendRequest{ID: own, Paths: paths}),
		"a lease's paths":          says(s, api.TakeLease, api.LeaseRequest{Resource: "repo", Paths: paths}),
		"a claim":                  says(s, api.Claim, api.ClaimRequest{Resource: "repo", Paths: paths}),
		"a signal's kind":          says(s, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: barred, Subject: "s"}),
	}
}

func (s *stage) refusesAll(calls map[string]func() (string, error), want api.Code) {
	s.t.Helper()
	for name, call := range calls {
		if _, err := call(); api.CodeOf(err) != want {
			s.t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestAFilterReadsEveryTextAndName(t *testing.T) {
	s := newStage(t)
	talk, names := s.talk(), s.names()
	s.filter(api.FilterRefuse)
	before := s.lastEvent()
	s.refusesAll(talk, api.CodeFiltered)
	s.refusesAll(names, api.CodeFiltered)
	s.unchangedSince(before)
}

func TestASilenceStopsEveryKindOfTalk(t *testing.T) {
	s := newStage(t)
	s.silence()
	s.refusesAll(s.talk(), api.CodeSilenced)
}

func TestAnAskPassesTheFiltersAndGoesToTheModerators(t *testing.T) {
	s := newStage(t)
	s.filter(api.FilterRefuse)
	s.silence()
	ask := must(do(s, api.CreateAsk, s.speaker, api.AskRequest{Reason: "Why may I not say " + barred + "?"}))
	s.contains(must(do(s, api.GetAsk, s.op, api.GetAskRequest{ID: ask.ID})).Reason, barred)
	queue := must(do(s, api.ListReports, s.op, api.Page{})).Queue
	equal(t, len(queue), 1)
	equal(t, queue[0].Post.ID, ask.ID)
}
