package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
)

func (e *estate) claim(by engine.Call, files ...string) (api.Claims, error) {
	return do(e, api.Claim, by, api.ClaimRequest{Resource: "db", Paths: files})
}

func TestTheFirstEditClaimsAFile(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease, Match: &api.Match{Repo: "app", Commands: []string{" psql * ", ""}}})
	equal(t, fmt.Sprint(must(do(e, api.GetRules, e.dev, api.None{}))), "{[{db lease {[psql *] [] [] app []}}]}")
	ada := e.agent("ada", "use:db")
	first := must(e.claim(e.dev, "a.go", "pages/[*].js")).Leases
	events := e.verify().Size
	equal(t, must(e.claim(e.dev, "./a.go")).Leases[0].ID, first[0].ID)
	equal(t, e.verify().Size, events)

	equal(t, e.refused(errOf(e.claim(ada, "0.go", "a.go")), api.CodeLeased, "dev", "commons dm dev").Status, 403)
	must(e.claim(e.dev, "0.go")) // all or none: ada got neither
	conflicts := must(do(e, api.CheckPaths, e.reviewer, api.CheckPathsRequest{Resource: "db", Paths: []string{"a.go", "b.go"}})).Conflicts
	equal(t, fmt.Sprintln(len(conflicts), conflicts[0].Lease.Holder), "1 dev\n")

	hold := must(e.hold(e.owner, 0, 0))
	e.refused(errOf(e.claim(e.dev, "a.go")), api.CodeHeld)
	e.refused(errOf(e.claim(e.dev, "new.go")), api.CodeHeld)
	check(e.lift(e.owner, hold))
	equal(t, len(must(do(e, api.ReleaseClaims, e.dev, api.ReleaseClaimsRequest{Paths: []string{"pages"}})).Leases), 1)
	must(e.claim(ada, "pages/[*].js"))

	e.update(api.ResourceRequest{Mode: api.ModeProposal})
	e.refused(errOf(e.claim(e.dev, "new.go")), api.CodeNoLease, "proposal")
}

func TestAClaimLastsWhileItsHolderIsActive(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	ada := e.agent("ada", "use:db")
	first := must(e.claim(e.dev, "a.go")).Leases[0].ID
	for range 6 {
		e.clock.Advance(20 * time.Minute)
		e.inbox(e.dev)
		check(e.Tick(ctx))
		e.refused(errOf(e.claim(ada, "a.go")), api.CodeLeased)
	}
	e.clock.Advance(30 * time.Minute)
	equal(t, len(must(do(e, api.CheckPaths, ada, api.CheckPathsRequest{Resource: "db", Paths: []string{"a.go"}})).Conflicts), 0)
	equal(t, must(e.claim(e.dev, "a.go")).Leases[0].ID > first, true)
}

func TestAHolderIsToldOnceOfEachWhoWaits(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease})
	lease := must(e.claim(e.dev, "a.go")).Leases[0].ID
	told := func() (notices []string) {
		for _, item := range must(do(e, api.GetInbox, e.dev, api.InboxRequest{})).Items {
			notices = append(notices, item.Post.Notice)
		}
		return notices
	}
	ada := e.agent("ada", "use:db")
	for range 3 {
		e.refused(errOf(e.claim(ada, "a.go")), api.CodeLeased, "dev")
	}
	equal(t, len(told()), 1)
	equal(t, strings.HasPrefix(told()[0], fmt.Sprintf(`ada waits for "a.go" in db, which you have under lease %d.`, lease)), true)

	for i := range 10 {
		e.refused(errOf(e.claim(e.agent(fmt.Sprint("crowd-", i), "use:db"), "a.go")), api.CodeLeased)
	}
	equal(t, len(told()), 8)
}
