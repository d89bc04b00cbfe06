package console_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/cli/importfile"
	st "example.org/commons/internal/server/servertest"
)

var crowded = flag.Bool("crowd", false, "add the benchmark's fleet before looking at every page")

// The size of the crowd.
const (
	crowdAgents    = 12_000
	crowdProposals = 2_000 // open; half are on one resource, and all wait for the operator
	crowdRunning   = 200   // more proposals, of which a tenth are interrupted
	crowdVetoed    = 20
	crowdHolds     = 100
	crowdLeases    = 2_000 // with no proposal; half are on one resource
	crowdResources = 40
	crowdAsks      = 200 // and as many reported posts
	crowdTasks     = 50_000
	crowdTaken     = 2_000
	crowdSignals   = 50_000
	crowdTraffic   = 50_000
)

// builder makes a large fleet through the API.
type builder struct {
	testing.TB
	*st.Server
	agents []*client.Client
}

// crowd adds a large fleet at work, and a long history. It gives the pages that only such a server has.
func crowd(t testing.TB, s *st.Server) []address {
	t.Helper()
	b := &builder{TB: t, Server: s}
	for _, step := range []func(){b.history, b.fleet, b.resources, b.talk, b.proposals, b.leases, b.tasks, b.signals, b.traffic} {
		if step(); t.Failed() {
			t.FailNow()
		}
	}
	pages := []address{{"busy-resource", "/resources/db-0"}, {"leased-resource", "/resources/pool-0"}, {"no-such-signal", "/signals?subject=nowhere"}}
	boards := st.Call(t, s.Operator, api.ListBoards, api.ListRequest{}).Boards
	imported := st.Call(t, s.Operator, api.ListThreads, api.ListThreadsRequest{Board: boards[len(boards)-1].Name}).Threads
	longest := slices.MaxFunc(imported, func(a, b api.Thread) int { return a.Count - b.Count })
	pages = append(pages, address{"imported-thread", fmt.Sprint("/threads/", longest.ID)})
	for _, kind := range []api.AlertKind{api.AlertPostSurge, api.AlertAgentSurge, api.AlertInterrupted, api.AlertTrouble} {
		pages = append(pages, address{string(kind), fmt.Sprint("/alerts/", awaitAlert(t, s, kind))})
	}
	return pages
}

// each makes n steps, many at a time, so that they share commits.
func (b *builder) each(n int, step func(i int)) {
	const workers = 32
	var all sync.WaitGroup
	for first := range workers {
		all.Go(func() {
			for i := first; i < n && !b.Failed(); i += workers {
				step(i)
			}
		})
	}
	all.Wait()
}

// call is st.Call for any goroutine.
func call[In, Out any](b *builder, c *client.Client, route api.Route[In, Out], in In) Out {
	out, err := client.Call(b.Context(), c, route, in)
	if err != nil {
		b.Errorf("%s: %v", route.Name, err)
	}
	return out
}

// spread names the first resource of a sort for every second i, and the others in turn for the rest.
func spread(sort string, i int) string {
	return fmt.Sprint(sort, "-", i%2*(1+i/2%(crowdResources/2-1)))
}

func (b *builder) history() {
	var history []api.ImportedPost
	if *corpus == "" {
		for i := range 20_000 {
			p := api.ImportedPost{Key: strconv.Itoa(i), Board: fmt.Sprint("board-", i/80%17), Author: "someone", Body: strings.Repeat("Some of the **words** in `this` post. ", 25)}
			if i%80 != 0 {
				p.ThreadKey = strconv.Itoa(i - i%80)
			}
			history = append(history, p)
		}
		for batch := range slices.Chunk(history, 400) {
			st.Call(b, b.Operator, api.Import, api.ImportRequest{Posts: batch})
		}
	} else {
		file, err := os.Open(*corpus)
		if err != nil {
			b.Fatal(err)
		}
		defer file.Close()
		for batch, err := range importfile.NewReader(file).Batches() {
			if err != nil {
				b.Fatal(err)
			}
			st.Call(b, b.Operator, api.Import, api.ImportRequest{Posts: batch})
		}
	}
}

// fleet makes 50 small families, one of half the fleet, and thousands of one agent each.
func (b *builder) fleet() {
	const inTeams = 200
	b.agents = make([]*client.Client, crowdAgents)
	for i := range inTeams {
		maker, in := b.Operator, api.SpawnRequest{Name: fmt.Sprint("team-", i/4, "-", i%4), AddScopes: []string{"spawn", "use:*"}, Labels: api.Labels{Task: fmt.Sprint("Ticket ", 4000+i)}}
		if i%4 != 0 {
			maker = b.agents[i-i%4]
		}
		b.agents[i] = b.Client(st.Call(b, maker, api.Spawn, in).Token)
	}
	var codes []string
	for _, families := range []api.Families{api.FamiliesEach, api.FamiliesOne} {
		in := api.InviteRequest{Prefix: "worker-", Uses: crowdAgents, Families: families, AddScopes: []string{"use:*"}}
		codes = append(codes, st.Call(b, b.Operator, api.CreateInvite, in).Code)
	}
	b.each(crowdAgents-inTeams, func(i int) {
		b.agents[inTeams+i] = b.Client(call(b, b.Client(""), api.Join, api.JoinRequest{Code: codes[2*i/crowdAgents]}).Token)
	})
}

func (b *builder) resources() {
	for i := range crowdResources / 2 {
		st.Call(b, b.Operator, api.CreateResource, api.ResourceRequest{Name: fmt.Sprint("db-", i), ReviewWindow: new(api.Duration(0))})
		st.Call(b, b.Operator, api.CreateResource, api.ResourceRequest{Name: fmt.Sprint("pool-", i), Mode: api.ModeLease})
	}
}

func (b *builder) talk() {
	b.each(crowdAsks, func(thread int) {
		random, last := rand.New(rand.NewPCG(1, uint64(thread))), int64(0)
		for i := range 10 {
			in := api.PostRequest{ReplyTo: last, Body: fmt.Sprintf("Run %d.%d has finished, and its results are within the bounds that we agreed on for this release.", thread, i)}
			if i == 0 {
				in.Board = "general"
			}
			last = call(b, b.agents[random.IntN(1+random.IntN(len(b.agents)))], api.CreatePost, in).ID
		}
		call(b, b.agents[thread], api.CreateReport, api.ReportRequest{Post: last, Reason: "These results cannot be right."})
		call(b, b.agents[thread], api.CreateAsk, api.AskRequest{Reason: "May I run the slow cases again?"})
	})
}

// proposals has each filed by an agent of its own, with a command of its own.
func (b *builder) proposals() {
	const first = 200 // those before it have parents, whom a veto would bind
	ids := make([]int64, crowdProposals+crowdRunning+crowdVetoed)
	b.each(len(ids), func(i int) {
		ids[i] = call(b, b.agents[first+i], api.Propose, api.ProposeRequest{
			Resources: []string{spread("db", i)}, Title: fmt.Sprint("Migrate shard ", i), Plan: "Add the column, and fill it in batches.",
			Command: []string{"./migrate", strconv.Itoa(i)}, Duration: api.Duration(8 * time.Hour),
		}).ID
	})
	leases := make([]int64, crowdRunning)
	b.each(crowdRunning, func(i int) {
		call(b, b.Operator, api.Approve, api.ApproveRequest{ID: ids[i], Revision: 1})
		leases[i] = call(b, b.agents[first+i], api.TakeLease, api.LeaseRequest{Proposal: ids[i], Shared: true, TTL: api.Duration(time.Hour)}).ID
	})
	b.each(crowdRunning/10, func(i int) {
		call(b, b.agents[first+i], api.ReleaseLease, api.ReleaseRequest{ID: leases[i], Outcome: api.OutcomeInterrupted})
	})
	b.each(crowdVetoed, func(i int) {
		call(b, b.Operator, api.Veto, api.EndRequest{ID: ids[crowdRunning+i], Reason: "This shard is frozen for the audit."})
	})
	held := slices.Concat(ids[crowdRunning/2:crowdRunning], ids[crowdRunning+crowdVetoed:])
	b.each(crowdHolds, func(i int) {
		call(b, b.Operator, api.PlaceHold, api.HoldRequest{Proposal: held[i*len(held)/crowdHolds+i%2], Reason: "Its backup has not finished."})
	})
}

func (b *builder) leases() {
	b.each(crowdLeases, func(i int) {
		in := api.LeaseRequest{Resource: spread("pool", i), Paths: []string{fmt.Sprint("shards/", i)}, TTL: api.Duration(time.Hour)}
		call(b, b.agents[len(b.agents)-1-i], api.TakeLease, in)
	})
	st.Call(b, b.Operator, api.PlaceHold, api.HoldRequest{Resource: "pool-1", Reason: "Its disks are being replaced."})
}

func (b *builder) tasks() {
	const batch = 500
	var ids []int64
	for first := 0; first < crowdTasks; first += batch {
		in := api.TasksRequest{Board: "general"}
		for i := range batch {
			item := api.TaskItem{TaskTerms: api.TaskTerms{Title: fmt.Sprint("Evaluate case ", first+i)}}
			if i%5 == 4 {
				item.AfterItems = []int{i}
			}
			in.Tasks = append(in.Tasks, item)
		}
		ids = append(ids, st.Call(b, b.Operator, api.CreateTasks, in).IDs...)
	}
	b.each(2*crowdTaken, func(i int) {
		agent, task := b.agents[i*crowdAgents/(2*crowdTaken)], ids[i/4*5+i%4] // every fifth waits for another
		call(b, agent, api.TakeTask, api.TaskStepRequest{ID: task})
		if i%2 == 0 {
			call(b, agent, api.FinishTask, api.TaskStepRequest{ID: task, Body: "It passes."})
		}
	})
}

func (b *builder) signals() {
	const batch = 1000
	for first := 0; first < crowdSignals; first += batch {
		var in api.SignalBatch
		for i := first; i < first+batch; i++ {
			kind := "started"
			if i%500 == 0 {
				kind = api.SignalDown
			}
			in.Signals = append(in.Signals, api.SignalRequest{Resource: spread("pool", i), Kind: kind, Subject: fmt.Sprint("sandbox-", i)})
		}
		st.Call(b, b.Operator, api.RecordSignals, in)
	}
}

func (b *builder) traffic() {
	for first := 0; first < crowdTraffic; first += api.MostLoggedRequests {
		in := api.TrafficBatch{Resource: spread("pool", first/api.MostLoggedRequests)}
		for i := first; i < first+api.MostLoggedRequests; i++ {
			in.Requests = append(in.Requests, api.LoggedRequest{
				At: time.Now(), Client: fmt.Sprintf("10.0.%d.%d", i%crowdAgents/250, i%250), Method: "GET", URL: fmt.Sprintf("/packages/lib%d/1.0.tgz", i%900), Status: 200, Bytes: 4096,
			})
		}
		st.Call(b, b.Operator, api.RecordTraffic, in)
	}
}
