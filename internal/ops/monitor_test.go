package ops_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/text/intake"
)

func (w *world) monitor(name string) engine.Call {
	return engine.Call{Token: must(do(w, api.Spawn, w.op, api.SpawnRequest{Name: name, Kind: api.Monitor, AddScopes: []string{"signal:*"}})).Token}
}

func resets(first, n int) (in api.SignalBatch) {
	for i := range n {
		in.Signals = append(in.Signals, api.SignalRequest{Resource: "db", Kind: "Reset", Subject: fmt.Sprint("box-", first+i)})
	}
	return in
}

// alerts gives every alert, oldest first, as "kind:count", with a dot after one that is over.
func (w *world) alerts() string {
	var out []string
	for _, a := range slices.Backward(must(do(w, api.ListAlerts, w.op, api.ListAlertsRequest{All: true})).Alerts) {
		out = append(out, fmt.Sprint(a.Kind, ":", a.Count, map[bool]string{false: "."}[a.ClosedAt.IsZero()]))
	}
	return strings.Join(out, " ")
}

// about gives the latest alert of a kind.
func (w *world) about(kind api.AlertKind) api.AlertDetail {
	alerts := must(do(w, api.ListAlerts, w.op, api.ListAlertsRequest{All: true})).Alerts
	latest := alerts[slices.IndexFunc(alerts, func(a api.Alert) bool { return a.Kind == kind })]
	return must(do(w, api.GetAlert, w.op, api.ByID{ID: latest.ID}))
}

func (w *world) pass(d time.Duration) {
	w.clock.Advance(d)
	check(w.Tick(ctx))
}

func TestAWaveIsOneThreadAndOneItem(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeOpen, WaveHold: new(true)})
	monitor, blind := e.monitor("docker"), e.only("blind", "read:alerts")
	woken := waiting(e.world, func() (api.Inbox, error) { return do(e, api.GetInbox, e.dev, api.InboxRequest{Wait: aWhile}) })
	equal(t, must(do(e, api.RecordSignals, monitor, resets(0, 4))), api.Recorded{Recorded: 4})
	equal(t, must(do(e, api.RecordSignals, monitor, resets(0, 4))), api.Recorded{Repeats: 4})
	wave := must(do(e, api.RecordSignals, monitor, resets(4, 1))).Alert
	equal(t, must(await(woken)).Items[0].Thread, wave)

	for first := 0; first < 300; first += 30 {
		if e.clock.Advance(time.Second); first == 150 {
			e.restart()
		}
		equal(t, must(do(e, api.RecordSignals, monitor, resets(first, 30))).Alert, wave)
	}
	equal(t, e.alerts(), "wave:300")
	e.contains(must(do(e, api.GetPost, e.dev, api.ByID{ID: wave})).Body, "300 have been reset on db")
	equal(t, e.inbox(e.dev)+", "+e.inbox(blind), "alert:alert, ")
	e.refused(errOf(do(e, api.GetPost, blind, api.ByID{ID: wave})), api.CodeNotFound)
	e.refused(e.gate(e.dev), api.CodeHeld, "reset wave")

	e.pass(2 * time.Minute)
	equal(t, e.kinds(wave), "alert hold lift alert")
	equal(t, e.inbox(e.dev), "alert:alert")
	check(e.gate(e.dev))

	// The last wave does not make the next one look usual.
	e.clock.Advance(10 * time.Minute)
	must(do(e, api.RecordSignals, monitor, resets(0, 5)))
	equal(t, e.alerts(), "wave:300. wave:5")
	e.pass(8 * 24 * time.Hour)
	equal(t, len(must(do(e, api.ListSignals, e.op, api.ListSignalsRequest{})).Signals), 0)
	e.verify()
}

var churnFor = flag.Duration("churn", 70*time.Minute, "how long TestSteadyChurnIsNoWave runs on its clock")

// 1,200 agents that live 30 minutes on average end at 40 a minute, at random.
func TestSteadyChurnIsNoWave(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	monitor, random := e.monitor("docker"), rand.New(rand.NewPCG(1, 2))
	const step = 10 * time.Second
	ended, next := 0, 0.0
	for elapsed := step; elapsed <= *churnFor; elapsed += step {
		n := 0
		for ; next < elapsed.Minutes(); n++ {
			next += random.ExpFloat64() / 40
		}
		must(do(e, api.RecordSignals, monitor, resets(ended, n)))
		ended += n
		e.clock.Advance(step)
	}
	check(e.Tick(ctx))
	for _, a := range must(do(e, api.ListAlerts, e.op, api.ListAlertsRequest{All: true})).Alerts {
		if a.OpenedAt.After(start.Add(time.Hour)) || a.ClosedAt.IsZero() {
			t.Errorf("steady churn raised or kept %+v", a)
		}
	}
	t.Logf("%d resets; alerts in the first hour: %s", ended, e.alerts())
	equal(t, must(do(e, api.RecordSignals, monitor, resets(ended, 100))).Alert != 0, true)
}

func TestTroubleIsOneAlertUntilAllIsUp(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	monitor := e.monitor("probe")
	signal := func(by engine.Call, kind, subject string) error {
		return errOf(do(e, api.RecordSignal, by, api.SignalRequest{Resource: "db", Kind: kind, Subject: subject}))
	}
	e.refused(signal(e.dev, "down", "a"), api.CodeMissingScope, "signal:db")
	must(do(e, api.StartFreeze, e.op, api.FreezeRequest{Reason: "incident"}))
	e.inbox(e.dev)
	for _, s := range [][2]string{{"up", "a"}, {"down", "a"}, {"firing", "`[b](x)` @dev"}, {"up", "a"}} {
		check(signal(monitor, s[0], s[1]))
	}
	e.contains(must(do(e, api.GetInbox, e.dev, api.InboxRequest{})).Items[0].Post.Body, "with `_b_x_ _dev`.")
	equal(t, e.inbox(e.dev)+" "+e.alerts(), "alert:alert trouble:1")
	e.pass(24 * time.Hour)
	equal(t, e.alerts(), "trouble:1.")
}

func TestAMissedHeartbeatIsAReset(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{WaveCount: new(3)})
	_, agents := e.fleet(5, "use:db")
	monitor, promise := e.monitor("docker"), api.Heartbeat{Every: api.Duration(20 * time.Second), Resource: "db"}
	e.refused(errOf(do(e, api.PromiseHeartbeat, e.reviewer, promise)), api.CodeMissingScope)
	for _, agent := range append(agents, monitor) {
		must(do(e, api.PromiseHeartbeat, agent, promise))
	}
	// Time when the server was down is nobody's miss.
	e.clock.Advance(time.Hour)
	e.restart()
	e.pass(15 * time.Second)
	equal(t, e.alerts(), "")

	check(e.Authenticate(ctx, agents[0]))
	waiting(e.world, func() (api.Inbox, error) {
		return do(e, api.GetInbox, agents[1], api.InboxRequest{Wait: aWhile, Cursor: "999999"})
	})
	e.pass(16 * time.Second)
	check(e.Tick(ctx))
	equal(t, e.alerts(), "wave:3 silent_monitor:1")
	equal(t, e.about(api.AlertSilentMonitor).Monitor, "docker")
	equal(t, subjectsOf(e.about(api.AlertWave)), "@batch-2 @batch-3 @batch-4")
	check(e.Authenticate(ctx, monitor))
	check(e.Tick(ctx))
	equal(t, e.alerts(), "wave:3 silent_monitor:1.")
}

func TestMaintenanceWarnsAndThenDenies(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeLease, OnHold: api.OnHoldFinish})
	late := e.only("late", "use:db")
	lease := must(e.take(e.dev, api.LeaseRequest{Shared: true, TTL: api.Duration(3 * time.Hour)}))
	in := api.MaintenanceRequest{Resource: "db", StartsIn: api.Duration(time.Hour), Duration: api.Duration(30 * time.Minute), Reason: "upgrade"}
	e.refused(errOf(do(e, api.PlanMaintenance, e.dev, in)), api.CodeForbidden)
	check(e.lift(e.owner, must(do(e, api.PlanMaintenance, e.owner, in))))
	equal(t, must(do(e, api.PlanMaintenance, e.owner, in)).Upcoming, true)
	equal(t, e.inbox(e.dev), "verdict:hold verdict:lift verdict:hold")

	e.pass(50 * time.Minute)
	must(e.take(late, api.LeaseRequest{Shared: true, TTL: api.Duration(time.Hour)}))
	e.pass(10*time.Minute - time.Second)
	equal(t, e.inbox(e.dev)+", "+e.inbox(late), "alert:notice, alert:notice")
	watch := waiting(e.world, func() (api.Lease, error) {
		return do(e, api.WatchLease, e.dev, api.WatchRequest{ID: lease.ID, Wait: aWhile})
	})
	check(e.clock.BlockUntilContext(ctx, 1))
	e.clock.Advance(time.Second)
	e.refused((<-watch).err, api.CodeHeld, "upgrade", "maintenance", "10:30:00")
	e.clock.Advance(30 * time.Minute)
	check(e.gate(e.dev))
}

func TestOperatorsAreToldWhatTheyWouldHaveMissed(t *testing.T) {
	free := uint64(1 << 40)
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) {
		o.DiskSpace = func(string) (uint64, uint64, error) { return free, 1 << 40, nil }
	})
	e := &estate{world: w, owner: w.agent("owner"), dev: w.agent("dev", "use:*")}
	e.resource("db", api.ResourceRequest{})
	told := ""
	expect := func(news string) {
		t.Helper()
		check(e.Tick(ctx))
		told = strings.TrimSpace(told + " " + news)
		equal(t, strings.ReplaceAll(e.alerts(), ".", ""), told)
	}

	invite, agents := e.fleet(100)
	expect("")
	for i := range 100 {
		e.agent(fmt.Sprint("unplanned-", i))
	}
	expect("agent_surge:103")
	for i := range 300 {
		e.post(agents[i%100], "general", "words")
	}
	expect("post_surge:300")
	for range 20 {
		e.refused(e.gate(e.dev), api.CodeNoLease)
	}
	expect("retries:20")
	check(e.veto(e.owner, e.propose(e.dev, "psql")))
	again := e.cleared(e.dev, "psql")
	expect("")
	check(e.veto(e.owner, again))
	waits := e.propose(e.dev, "psql")
	expect("refiling:1")
	e.running(e.agent("other", "use:db"))
	must(do(e, api.CreateAsk, e.dev, api.AskRequest{Reason: "Why?"}))
	e.clock.Advance(time.Hour)
	free = 1 << 30
	news := "interrupted:1 reviews_waiting:1 asks_waiting:1"
	if !e.db.Shared() {
		news += " low_disk:1"
	}
	expect(news)
	expect("")
	e.contains(e.alerts(), "agent_surge:103. post_surge:300. retries:20. refiling:1 ")
	equal(t, len(must(do(e, api.ListAlerts, e.owner, api.ListAlertsRequest{All: true})).Alerts), 0)

	digest := must(do(e, api.GetDigest, e.op, api.DigestRequest{}))
	reviews := digest.Alerts[slices.IndexFunc(digest.Alerts, func(a api.Alert) bool { return a.Kind == api.AlertReviews })]
	equal(t, fmt.Sprint(e.about(api.AlertReviews).Proposals, e.about(api.AlertRefiling).Proposals), fmt.Sprintf("[%d] [%[1]d]", waits))
	e.refused(errOf(do(e, api.GetAlert, e.owner, api.ByID{ID: reviews.ID})), api.CodeNotFound)
	equal(t, len(e.about(api.AlertAsks).Asks), 1)
	equal(t, fmt.Sprint(e.about(api.AlertRetries).Families), "[{dev 20 active}]")
	equal(t, fmt.Sprint(e.about(api.AlertPostSurge).Families), fmt.Sprintf("[{%s 300 active}]", invite.Family))
	must(do(e, api.SuspendFamily, e.op, api.FamilyRequest{Family: invite.Family, Reason: "noise"}))
	equal(t, e.about(api.AlertPostSurge).Families[0].State, api.Suspended)
	if grown := e.about(api.AlertAgentSurge).Families; len(grown) != 10 || grown[0].Count != 1 {
		t.Errorf("the families of the surge are %v, and the invite's 100 were planned", grown)
	}
	e.post(e.dev, "general", "not yet tallied")
	digest = must(do(e, api.GetDigest, e.op, api.DigestRequest{Period: api.Duration(40 * time.Minute)}))
	equal(t, fmt.Sprint(digest.Activity[0], digest.Interrupted, digest.Reviews, digest.Asks), "{posts 1 300} 1 1 1")
}

func TestOnlyAPersonPlansASurge(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) {
		o.Workloads = func(_ context.Context, job string) (identity.Outsider, error) {
			return identity.Outsider{Rule: "ci", Subject: []string{job}, Name: job, Sponsor: "operator", Scopes: []string{"spawn"}, TTL: time.Hour}, nil
		}
	})
	e := &estate{world: w}
	var job engine.Call
	for i := range 100 {
		job.Token = must(do(e, api.Exchange, engine.Call{}, api.ExchangeRequest{IDToken: fmt.Sprint("job-", i)})).Token
	}
	check(e.Tick(ctx))
	equal(t, e.alerts(), "")

	e.clock.Advance(time.Minute)
	invite := must(do(e, api.CreateInvite, job, api.InviteRequest{Prefix: "more", Uses: 50}))
	for i := range 50 {
		must(e.join(invite.Code, fmt.Sprint(i)))
		e.spawn(job, fmt.Sprint("child-", i))
	}
	check(e.Tick(ctx))
	equal(t, e.alerts(), "agent_surge:100")
}

// subjectsOf gives an alert's subjects in order of name, with @ before a principal.
func subjectsOf(a api.AlertDetail) string {
	var names []string
	for _, s := range a.Subjects {
		names = append(names, map[bool]string{true: "@"}[s.Principal]+s.Subject)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestAnAlertNamesItsSubjectsAndSignalsAreFound(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{WaveCount: new(3), WaveHold: new(true)})
	docker, probe := e.monitor("docker"), e.monitor("probe")
	signal := func(by engine.Call, kind string, subjects ...string) {
		for _, subject := range subjects {
			must(do(e, api.RecordSignal, by, api.SignalRequest{Resource: "db", Kind: kind, Subject: subject}))
		}
	}
	signal(docker, "reset", "long-ago")
	e.pass(time.Hour)
	signal(docker, "reset", "Box_1", "box-1", "dev")
	wave := e.about(api.AlertWave)
	equal(t, fmt.Sprint(subjectsOf(wave), " ", wave.Hold.Standing), "@dev Box_1 box-1 true")

	signal(probe, "down", "disk 100%", "replica")
	signal(probe, "up", "replica")
	equal(t, subjectsOf(e.about(api.AlertTrouble)), "disk 100%")
	signal(probe, "up", "disk 100%")
	e.pass(time.Hour)
	e.clock.Advance(time.Second)
	signal(docker, "reset", "later")
	equal(t, subjectsOf(e.about(api.AlertTrouble)), "disk 100% replica")
	equal(t, subjectsOf(e.about(api.AlertWave)), "@dev Box_1 box-1")

	signal(docker, "reset", "ÜBER", "Äber")
	for in, want := range map[api.ListSignalsRequest]int{
		{Subject: "über"}: 1, {Subject: "äBER"}: 1,
		{Subject: " BOX"}: 2, {Subject: "x_"}: 1, {Subject: "%"}: 2, {Subject: `\`}: 0,
		{Kind: " Down"}: 2, {By: "@Probe "}: 4, {Resource: " DB", Kind: "up", Subject: "rep"}: 1,
	} {
		if got := must(do(e, api.ListSignals, e.op, in)).Signals; len(got) != want {
			t.Errorf("%+v: %d signals, want %d", in, len(got), want)
		}
	}
}

func TestAlertmanagerIsHeardAfterADayOfSilence(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{Mode: api.ModeOpen})
	monitor := e.monitor("prometheus")
	group := intake.Group{Signals: []api.SignalRequest{
		{Resource: "db", Kind: api.SignalFiring, Subject: "a", ID: "1"},
		{Resource: "db", Kind: api.SignalFiring, Subject: "b", ID: "2"},
		{Resource: "gone", Kind: api.SignalFiring, Subject: "c", ID: "3"},
	}}
	must(e.Monitors.TakeGroup(ctx, e.Engine, monitor, group))
	e.pass(23 * time.Hour)
	equal(t, must(e.Monitors.TakeGroup(ctx, e.Engine, monitor, group)), api.Recorded{Repeats: 2, LeftOut: 1})
	e.pass(23 * time.Hour)
	equal(t, e.alerts(), "trouble:2 left_out:1")
	e.pass(2 * time.Hour)
	equal(t, e.alerts(), "trouble:2. left_out:1.")
	must(e.Monitors.TakeGroup(ctx, e.Engine, monitor, group))
	equal(t, e.alerts(), "trouble:2. left_out:1. trouble:2 left_out:1")
}
