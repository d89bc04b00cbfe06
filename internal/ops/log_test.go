package ops_test

import (
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/storage/ledger"
)

func (w *world) logged(by engine.Call, in api.LogRequest) string {
	var actions []string
	for in.Limit = 3; ; {
		page := must(do(w, api.ListEvents, by, in))
		for _, e := range page.Events {
			actions = append(actions, e.Action)
		}
		if in.Cursor = page.Next.Next; in.Cursor == "" {
			return strings.Join(actions, " ")
		}
	}
}

func TestTheLogFindsAllThatConcernsAName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner, ids := w.copiesOn(1)
	dev := must(do(w, api.IssueToken, w.op, api.TokenRequest{Name: "dev"}))
	asDev := engine.Call{Token: dev.Token}
	w.post(owner, "general", "Nothing to do with either.")
	hold := must(do(w, api.PlaceHold, owner, api.HoldRequest{Proposal: ids[0], Reason: "r"}))
	must(do(w, api.LiftHold, w.op, api.LiftRequest{ID: hold.ID}))
	must(do(w, api.Approve, owner, api.ApproveRequest{ID: ids[0], Revision: 1}))
	must(do(w, api.Veto, w.op, api.EndRequest{ID: ids[0], Reason: "r"}))
	must(do(w, api.CreateReport, owner, api.ReportRequest{Post: w.post(asDev, "general", "hello"), Reason: "r"}))
	must(do(w, api.RevokeToken, w.op, api.ByID{ID: dev.ID}))

	const proposal = "proposal.create hold.place hold.lift proposal.approve proposal.veto"
	for in, want := range map[api.LogRequest]string{
		{About: " @Dev"}:                               "principal.create token.issue " + strings.Replace(proposal, " ", " token.issue ", 1) + " post.create post.report token.revoke",
		{About: "db"}:                                  "resource.create " + proposal,
		{About: "resource:db", Actor: "owner"}:         "hold.place proposal.approve",
		{About: "owner", Action: "hold", Newest: true}: "hold.lift hold.place",
	} {
		if got := w.logged(w.op, in); got != want {
			t.Errorf("%+v finds %q, want %q", in, got, want)
		}
	}
	for about, code := range map[string]api.Code{"dve": api.CodeNotFound, "principal:db": api.CodeNotFound, "board:general": api.CodeInvalid, "a b": api.CodeInvalid} {
		equal(t, w.refused(errOf(do(w, api.ListEvents, w.op, api.LogRequest{About: about})), code).Field, "about")
	}

	// A steward finds its own members' part in what is shared, and learns nothing of others.
	steward := w.human("steward")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease}))
	must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "run", Stewards: []string{"steward"}}))
	must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "other"}))
	for _, name := range []string{"run.a", "other.a"} {
		holder := w.agent(name, "use:gpu")
		lease := must(do(w, api.TakeLease, holder, api.LeaseRequest{Resource: "gpu"}))
		must(do(w, api.RenewLease, holder, api.RenewRequest{ID: lease.ID, TTL: api.Duration(time.Hour)}))
		must(do(w, api.ReleaseLease, w.op, api.ReleaseRequest{ID: lease.ID, Reason: "r"}))
	}
	const lease = "lease.take lease.renew lease.release"
	equal(t, w.logged(w.op, api.LogRequest{About: "gpu", Action: "lease"}), lease+" "+lease)
	for about, want := range map[string]string{"gpu": lease, "run.a": lease, "other.a": "", "other.none": "", "none": ""} {
		equal(t, w.logged(steward, api.LogRequest{About: about, Action: "lease"}), want)
	}

	invite, _ := w.fleet(1)
	must(do(w, api.SuspendFamily, w.op, api.FamilyRequest{Family: invite.Family, Reason: "r"}))
	equal(t, w.logged(w.op, api.LogRequest{About: "batch-0"}), "invite.create principal.create token.issue family.suspend")
}

func TestABadPasteIsNoFaultOfTheLog(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	verify := func(text string) (api.LogCheck, error) {
		return do(w, api.CheckLog, w.op, api.CheckLogRequest{Checkpoint: text})
	}
	saved := string(must(do(w, api.GetCheckpoint, w.op, api.None{})))
	w.post(w.op, "general", "Later.")
	for _, text := range []string{"", " \n", saved, strings.TrimSpace(saved), "\n  " + strings.ReplaceAll(saved, "\n", " \r\n  ")} {
		equal(t, must(verify(text)).Intact, true)
	}
	unsigned, _, _ := strings.Cut(saved, "\n\n")
	var tree ledger.Tree
	tree.Append([]byte("a leaf of another log"))
	for text, words := range map[string]string{
		"hello":                                "is no checkpoint",
		"two words\n\nand more":                "is no checkpoint",
		unsigned:                               "is no checkpoint",
		strings.Replace(saved, "\n", "\n1", 1): "changed since it was signed",
		must(ledger.NewKey().Sign("elsewhere", tree)): "another key",
	} {
		equal(t, w.refused(errOf(verify(text)), api.CodeInvalid, words).Field, "checkpoint")
	}
	w.contains(must(verify(must(w.opts.Key.Sign("elsewhere", tree)))).Fault, "another log with the same key")
}
