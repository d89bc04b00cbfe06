package bench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

var shapes = []shape{
	{"status", []int{200, 2000}, operatorStatus}, // first, since it sees what the others leave
	{"holds", []int{100, 1000}, holdMany},
	{"vetoes", []int{200, 2000}, vetoSome},
	{"copies", []int{20, 200}, vetoCopies},
	{"shared", []int{200, 2000}, takeShared},
	{"handover", []int{30, 300}, handOver},
	{"claims", []int{0, 5000}, claimFiles},
	{"followers", []int{1000, 10000}, replyToCrowd},
	{"ack", []int{5000, 50000}, ackUnreadable},
	{"posting", []int{512}, keepPosting},
	{"gate", []int{2000}, gateBeside},
}

const longTTL = api.Duration(time.Hour)

func (g *ground) leasable() {
	call(&g.script, g.operator, api.CreateResource, api.ResourceRequest{Name: g.name, Mode: api.ModeLease})
}

// proposals has 20 agents file n, which wait for an agent that owns the resource. Each one's own are twins.
func (g *ground) proposals(n int, command func(i int) string) (owner *client.Client, ids []int64) {
	owners, proposers := g.agents("owner", 1, "own:"+g.name), g.agents("proposer", 20, "use:"+g.name)
	call(&g.script, g.operator, api.CreateResource, api.ResourceRequest{Name: g.name, Owners: []string{owners[0].name}})
	ids = make([]int64, n)
	g.many(n, 64, func(s *script, i int) {
		in := api.ProposeRequest{Resources: []string{g.name}, Title: "Migrate", Plan: "Run the migration.", Command: []string{"migrate", command(i)}}
		ids[i] = call(s, g.client(proposers[i%len(proposers)].token), api.Propose, in).ID
	})
	return g.client(owners[0].token), ids
}

func holdMany(g *ground, open int) func() []time.Duration {
	owner, ids := g.proposals(open, strconv.Itoa)
	return func() []time.Duration {
		return g.timeEach(100, 1, func(s *script, i int) {
			call(s, owner, api.PlaceHold, api.HoldRequest{Proposal: ids[i], Reason: "A backup is running."})
		})
	}
}

func (g *ground) vetoEach(owner *client.Client, ids []int64) []time.Duration {
	return g.timeEach(len(ids), 1, func(s *script, i int) {
		call(s, owner, api.Veto, api.EndRequest{ID: ids[i], Reason: "It locks the table."})
	})
}

func vetoSome(g *ground, open int) func() []time.Duration {
	owner, ids := g.proposals(open, strconv.Itoa)
	return func() []time.Duration { return g.vetoEach(owner, ids[:20]) }
}

func vetoCopies(g *ground, copies int) func() []time.Duration {
	owner, ids := g.proposals(copies, func(int) string { return "up" })
	return func() []time.Duration { return g.vetoEach(owner, ids) }
}

func operatorStatus(g *ground, open int) func() []time.Duration {
	g.proposals(open, strconv.Itoa)
	return func() []time.Duration {
		return g.timeEach(200, 4, func(s *script, _ int) { call(s, g.operator, api.GetStatus, api.None{}) })
	}
}

// shareLeases gives the time of each of n shared leases that 20 agents take.
func (g *ground) shareLeases(users []agent, n, atOnce int) []time.Duration {
	return g.timeEach(n, atOnce, func(s *script, i int) {
		call(s, g.client(users[i%len(users)].token), api.TakeLease, api.LeaseRequest{Resource: g.name, Shared: true, TTL: longTTL})
	})
}

func takeShared(g *ground, leases int) func() []time.Duration {
	g.leasable()
	users := g.agents("user", 20, "use:"+g.name)
	g.shareLeases(users, leases-100, 64)
	return func() []time.Duration { return g.shareLeases(users, 100, 1) }
}

// handOver times the first 25 steps from one waiter's grant to the next one's. Each lets go at once.
func handOver(g *ground, waiters int) func() []time.Duration {
	g.leasable()
	users := g.agents("user", waiters+1, "use:"+g.name)
	first := g.client(users[waiters].token)
	lease := call(&g.script, first, api.TakeLease, api.LeaseRequest{Resource: g.name})
	grants, ended := make(chan time.Time, waiters), make(chan error, 1)
	go func() {
		ended <- forEach(g.ctx, waiters, waiters, func(ctx context.Context, i int) error {
			s, me := &script{ctx: ctx}, g.client(users[i].token)
			l := call(s, me, api.TakeLease, api.LeaseRequest{Resource: g.name, Wait: api.Duration(50 * time.Second)})
			grants <- time.Now()
			call(s, me, api.ReleaseLease, api.ReleaseRequest{ID: l.ID})
			return s.err
		})
	}()
	for queued := 0; queued < waiters && len(ended) == 0 && g.err == nil && pause(g.ctx, 20*time.Millisecond) == nil; {
		queued = len(call(&g.script, g.operator, api.GetResource, api.ByName{Name: g.name}).Queue)
	}
	return func() (times []time.Duration) {
		last := time.Now()
		call(&g.script, first, api.ReleaseLease, api.ReleaseRequest{ID: lease.ID})
		g.err = errors.Join(g.err, <-ended)
		for len(times) < 25 && len(grants) > 0 {
			granted := <-grants
			times, last = append(times, granted.Sub(last)), granted
		}
		return times
	}
}

func claimFiles(g *ground, standing int) func() []time.Duration {
	const atOnce = 200
	g.leasable()
	users := g.agents("user", 2, "use:"+g.name)
	claim := func(s *script, by agent, folder string) {
		in := api.ClaimRequest{Resource: g.name}
		for i := range atOnce {
			in.Paths = append(in.Paths, fmt.Sprintf("src/%s/file%d.go", folder, i))
		}
		call(s, g.client(by.token), api.Claim, in)
	}
	g.many(standing/atOnce, 1, func(s *script, i int) { claim(s, users[0], "old"+strconv.Itoa(i)) })
	return func() (times []time.Duration) {
		for range 15 {
			times = append(times, timed(func() { claim(&g.script, users[1], "new") }))
			call(&g.script, g.client(users[1].token), api.ReleaseClaims, api.ReleaseClaimsRequest{})
		}
		return times
	}
}

const fullReply = "The second run took as long as the first, so the cache was not the cause. I will look at the lock file next."

func replyToCrowd(g *ground, followers int) func() []time.Duration {
	agents := g.agents("follower", followers)
	thread := call(&g.script, g.operator, api.CreatePost, api.PostRequest{Board: "general", Body: "Follow this."}).ID
	g.many(followers, 64, func(s *script, i int) {
		call(s, g.client(agents[i].token), api.SetFollow, api.FollowRequest{Thread: thread})
	})
	return func() []time.Duration {
		return g.timeEach(400, 40, func(s *script, i int) {
			call(s, g.client(agents[i].token), api.CreatePost, api.PostRequest{ReplyTo: thread, Body: fullReply})
		})
	}
}

func ackUnreadable(g *ground, items int) func() []time.Duration {
	call(&g.script, g.operator, api.CreateBoard, api.BoardRequest{Name: g.name})
	agents := g.agents("member", 2, "post:"+g.name)
	reader, writer := g.client(agents[0].token), g.client(agents[1].token)
	thread := call(&g.script, reader, api.CreatePost, api.PostRequest{Board: g.name, Body: "Report here."}).ID
	g.many(items, 128, func(s *script, _ int) {
		call(s, writer, api.CreatePost, api.PostRequest{ReplyTo: thread, Body: fullReply})
	})
	call(&g.script, g.operator, api.ChangeGrants, api.GrantRequest{Name: agents[0].name, Remove: []string{"post:" + g.name}})
	return func() []time.Duration {
		return g.timeEach(40, 1, func(s *script, _ int) {
			call(s, reader, api.AckInbox, api.AckRequest{Cursor: strconv.FormatInt(thread, 10)})
		})
	}
}

func keepPosting(g *ground, clients int) func() []time.Duration {
	agents, t := g.agents("poster", clients), newTalk(g.Bodies)
	return func() (times []time.Duration) {
		_, times, g.err = hammer(g.ctx, g.at.URL, clients, during(g.Duration), func(c *conn, i int) error {
			_, _, err := t.post(c, agents[i], "")
			return err
		})
		return times
	}
}

// gateBeside asks the gate of a quiet resource, by turns alone and while another, with many leases, gets a new one every 10 ms.
func gateBeside(g *ground, leases int) func() []time.Duration {
	const clients, rounds = 16, 5
	g.leasable()
	users, quiet := g.agents("user", 20, "use:"+g.name+"*"), g.name+"-quiet"
	g.shareLeases(users, leases, 64)
	call(&g.script, g.operator, api.CreateResource, api.ResourceRequest{Name: quiet, Mode: api.ModeLease})
	g.many(clients, 1, func(s *script, i int) {
		call(s, g.client(users[i].token), api.TakeLease, api.LeaseRequest{Resource: quiet, Shared: true, TTL: longTTL})
	})
	ask := func() (float64, []time.Duration, error) {
		return hammer(g.ctx, g.at.URL, clients, during(g.Duration/rounds), func(c *conn, i int) error {
			_, err := c.call("/v1/gate/"+quiet, users[i].token, "", nil)
			return err
		})
	}
	askBeside := func() (rate float64, times []time.Duration, err error) {
		asking, done := context.WithCancel(g.ctx)
		var busy sync.WaitGroup
		busy.Go(func() {
			for pause(asking, 10*time.Millisecond) == nil {
				g.shareLeases(users, 1, 1)
			}
		})
		rate, times, err = ask()
		done()
		busy.Wait()
		return rate, times, err
	}
	var alone, beside float64
	var times []time.Duration
	for range rounds {
		one, _, aloneErr := ask()
		other, some, besideErr := askBeside()
		alone, beside, times = alone+one/rounds, beside+other/rounds, append(times, some...)
		g.err = errors.Join(g.err, aloneErr, besideErr)
	}
	g.more = []Figure{{"gate alone", alone, "a second"}, {"gate beside a busy resource", beside, "a second"}}
	return func() []time.Duration { return times }
}
