package console_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

// reads waits until an element's text has each of some words.
func (b *browser) reads(selector string, words ...string) {
	b.t.Helper()
	for _, word := range words {
		b.until(fmt.Sprintf(`document.querySelector(%q)?.innerText.replace(/\s+/g, " ").includes(%q)`, selector, word))
	}
}

func (b *browser) follow(link string) {
	b.t.Helper()
	b.leave(chromedp.Click(labelled("a", link)))
}

func (b *browser) rows(selector string, want int) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, want))
}

func TestNowTellsWhatRunsWaitsAndBlocks(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", OnHold: api.OnHoldFinish, ReviewWindow: new(api.Duration(0))})
	dev, late, reviewer := s.Client(s.Agent("dev", "use:*")), s.Client(s.Agent("late", "use:*")), s.Client(s.Agent("reviewer"))
	plan := api.ProposeRequest{Resources: []string{"db"}, Title: "Backfill", Plan: "In batches."}
	p := st.Call(t, dev, api.Propose, plan)
	st.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 1})
	work := st.Call(t, dev, api.TakeLease, api.LeaseRequest{Proposal: p.ID})
	hold := st.Call(t, reviewer, api.PlaceHold, api.HoldRequest{Proposal: p.ID, Reason: "Let it finish, and no more"})
	bare := st.Call(t, dev, api.TakeLease, api.LeaseRequest{Resource: "gpu"})
	plan.Title = "Newer"
	for range 60 {
		st.Call(t, late, api.Propose, plan)
	}

	b := openBrowser(t, s)
	b.reads("#tiles", "60 need you", "2 running", "1 held")
	b.reads("#nav", "Now 60", "Proposals 60")
	b.until(`document.title.startsWith("(60) ")`)
	b.reads("#running", "Backfill", "Veto", "dev has gpu")
	b.rows("#needs .title", 3)
	b.follow("All 60 proposals that wait for you")
	b.rows("#proposals .title", 50)
	b.follow("Next page")
	b.rows("#proposals .title", 10)

	st.Call(t, s.Operator, api.PlaceHold, api.HoldRequest{Resource: "gpu", Reason: "It overheats"})
	for _, wait := range []time.Duration{4 * time.Hour, 2 * time.Hour} {
		st.Call(t, s.Operator, api.PlanMaintenance, api.MaintenanceRequest{Resource: "gpu", StartsIn: api.Duration(wait), Duration: api.Duration(time.Hour), Reason: "Drivers"})
	}
	st.Call(t, dev, api.ReleaseLease, api.ReleaseRequest{ID: work.ID, Outcome: api.OutcomeInterrupted})
	st.Call(t, reviewer, api.LiftHold, api.LiftRequest{ID: hold.ID})
	b.open("/resources")
	b.reads("#resources", "held maintenance in 2h", "1 lease stopped", "blocked")
	b.follow("Holds")
	b.rows("#holds .title", 3)
	b.open("/")
	b.reads("#tiles", "61 need you", "0 running 1 stopped", "1 held 1 blocking")
	b.reads("#running", "stopped by hold")
	b.reads("#held", fmt.Sprintf("Proposal %d blocks db", p.ID), "It overheats")
	b.because("End", "It is stuck")
	b.reads("#running", "No lease is live")
	if st.Call(t, dev, api.GetLease, api.ByID{ID: bare.ID}).Live {
		t.Error("the lease that was ended is live")
	}
}

// skippingClock runs, and can also be put forward.
type skippingClock struct {
	clockwork.Clock
	ahead atomic.Int64
}

func (c *skippingClock) Now() time.Time                  { return c.Clock.Now().Add(time.Duration(c.ahead.Load())) }
func (c *skippingClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *skippingClock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }
func (c *skippingClock) Advance(d time.Duration)         { c.ahead.Add(int64(d)) }

// startAlerted starts a server on which eight kinds of alert open. It gives the proposal that is interrupted.
func startAlerted(t *testing.T) (*st.Server, api.Proposal) {
	t.Helper()
	clock := &skippingClock{Clock: clockwork.NewRealClock()}
	s := st.Start(t, st.Options{Clock: clock})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", ReviewWindow: new(api.Duration(0))})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "boxes", WaveHold: new(true), WaveWithin: new(api.Duration(time.Hour))})
	dev, other := s.Client(s.Agent("dev", "use:db")), s.Client(s.Agent("other", "use:db"))
	monitor := s.Client(st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{Name: "docker", Kind: api.Monitor, AddScopes: []string{"signal:*"}}).Token)
	plan := api.ProposeRequest{Resources: []string{"db"}, Title: "Backfill", Plan: "In batches."}
	p := st.Call(t, other, api.Propose, plan)
	st.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 1})
	st.Call(t, other, api.TakeLease, api.LeaseRequest{Proposal: p.ID})
	st.Call(t, s.Operator, api.Veto, api.EndRequest{ID: st.Call(t, dev, api.Propose, plan).ID, Reason: "No"})
	st.Call(t, dev, api.Propose, plan)
	st.Call(t, dev, api.CreateAsk, api.AskRequest{Reason: "Why not?"})
	st.Call(t, monitor, api.PromiseHeartbeat, api.Heartbeat{Every: api.Duration(time.Minute)})
	clock.Advance(time.Hour)
	for _, kind := range []string{api.SignalReset, api.SignalDown} {
		for _, subject := range []string{"dev", "<b>box</b>", "box-2", "box-3", "box-4"} {
			st.Call(t, s.Operator, api.RecordSignal, api.SignalRequest{Resource: "boxes", Kind: kind, Subject: subject})
		}
	}
	token := s.Agent("eager", "use:db")
	for range 20 {
		s.Send(token, "GET", "/v1/gate/db", "")
	}
	clock.Advance(time.Minute) // after which the repeats are logged
	for len(st.Call(t, s.Operator, api.ListEvents, api.LogRequest{Actor: "eager", Action: "denied"}).Events) < 2 {
		time.Sleep(20 * time.Millisecond)
	}
	clock.Advance(15 * time.Second)
	awaitAlert(t, s, api.AlertRetries)
	return s, p
}

func TestEveryAlertLeadsToWhatItIsAboutAndItsButtons(t *testing.T) {
	t.Parallel()
	s, p := startAlerted(t)
	b := openBrowser(t, s)
	b.reads("#tiles", "7 need you") // two reviews and an ask, and the four alerts that say more
	for _, c := range []struct {
		kind          api.AlertKind
		link          string
		button, after string
	}{
		{api.AlertWave, "/principals/dev", "Lift", "Hold boxes"},
		{api.AlertTrouble, "/signals?resource=boxes&subject=box-2", "Hold", "Lift"},
		{api.AlertRetries, "/families/eager", "Suspend family", "Reinstate family"},
		{api.AlertSilentMonitor, "/principals/docker", "Suspend", "Reinstate"},
		{api.AlertInterrupted, fmt.Sprint("/proposals/", p.ID), "Close as failed", "ended as failed"},
		{api.AlertRefiling, "/proposals?only=refiled", "Hold", "is held by operator"},
		{api.AlertReviews, "/proposals?only=unapproved", "Veto", "was vetoed"},
		{api.AlertAsks, "/principals/dev", "", "Why not?"},
	} {
		b.open("/threads/%d", awaitAlert(t, s, c.kind))
		b.until(fmt.Sprintf(`location.pathname.startsWith("/alerts/") && !!document.querySelector('#about a[href="%s"]')`, c.link))
		if text := b.eval(`[...document.querySelectorAll("main code")].map(e => e.innerText).join()`); strings.Contains(text, "commons ") {
			t.Errorf("the page of %s advises a command: %s", c.kind, text)
		}
		switch c.button {
		case "":
		case "Lift":
			b.press(c.button)
		default:
			b.because(c.button, "For this alert")
		}
		b.reads("#about", c.after)
	}

	b.open("/signals?kind=down")
	b.rows("#signals li", 5)
	b.leave(chromedp.SendKeys(`//input[@name="subject"]`, "<B>BOX\r"))
	b.rows("#signals li", 1)
	b.reads("#signals", "down for <b>box</b> on boxes")

	s.Send(s.Token, "POST", "/v1/signals/alertmanager?resource=gone", `{"alerts":[{"status":"firing","fingerprint":"<b>stray</b>"}]}`)
	b.open("/alerts/%d", awaitAlert(t, s, api.AlertLeftOut))
	b.reads("#subjects", `<b>stray</b>, for "gone": the sender can see no such resource`)
	b.open("/signals?kind=left-out")
	b.rows("#signals li", 1)
}
