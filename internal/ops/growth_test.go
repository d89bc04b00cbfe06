package ops_test

import (
	"fmt"
	"sync"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/storage/store/storetest"
)

func unlimited(o *ops.Options) {
	o.Limits.PostsPerMinute, o.Limits.FamilyPostsPerMinute, o.Limits.StopsPerMinute, o.Limits.LoopPosts = 0, 0, 0, 0
}

// times does f for 0 to n-1, many at once, so that they share commits.
func times(n int, f func(i int)) {
	var wg sync.WaitGroup
	for worker := range 32 {
		wg.Go(func() {
			for i := worker; i < n; i += 32 {
				f(i)
			}
		})
	}
	wg.Wait()
}

// bare is do without the follow-up.
func bare[In, Out any](w *world, route api.Route[In, Out], by engine.Call, in In) Out {
	return must(engine.Do(ctx, w.Engine, by, route, in))
}

// copiesOn files n proposals with one command on a new resource db, for an agent that owns it.
func (w *world) copiesOn(n int) (owner engine.Call, ids []int64) {
	owner, dev := w.agent("owner", "own:db"), w.agent("dev", "use:db")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Owners: []string{"owner"}}))
	ids = make([]int64, n)
	times(n, func(i int) {
		ids[i] = bare(w, api.Propose, dev, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Command: []string{"up"}}).ID
	})
	return owner, ids
}

// claimsOn has an agent claim n files on a new resource repo.
func (w *world) claimsOn(n int) (holder, other engine.Call) {
	holder, other = w.agent("holder", "use:repo"), w.agent("other", "use:repo")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease}))
	times(n, func(i int) {
		bare(w, api.Claim, holder, api.ClaimRequest{Resource: "repo", Paths: []string{fmt.Sprint("old/", i)}})
	})
	return holder, other
}

// growing has operations whose cost must not depend on how much stands around them. Each sets n
// of that up, and gives the operation, which is run once to warm the cache and once to be counted.
var growing = map[string]func(w *world, n int) func(round int){
	"a hold among open and held proposals": func(w *world, n int) func(int) {
		owner, ids := w.copiesOn(n)
		times(n/2, func(i int) { bare(w, api.PlaceHold, owner, api.HoldRequest{Proposal: ids[2+i], Reason: "r"}) })
		return func(i int) { bare(w, api.PlaceHold, owner, api.HoldRequest{Proposal: ids[i], Reason: "r"}) }
	},
	"a veto among open and vetoed copies": func(w *world, n int) func(int) {
		owner, ids := w.copiesOn(n)
		times(n/2, func(i int) { bare(w, api.Veto, owner, api.EndRequest{ID: ids[2+i], Reason: "r"}) })
		return func(i int) { bare(w, api.Veto, owner, api.EndRequest{ID: ids[i], Reason: "r"}) }
	},
	"a hold on a busy resource": func(w *world, n int) func(int) {
		w.copiesOn(n)
		return func(int) { bare(w, api.PlaceHold, w.op, api.HoldRequest{Resource: "db", Reason: "r"}) }
	},
	"an operator's status": func(w *world, n int) func(int) {
		w.copiesOn(n)
		return func(int) { bare(w, api.GetStatus, w.op, api.None{}) }
	},
	"a shared lease": func(w *world, n int) func(int) {
		dev := w.agent("dev", "use:db")
		must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease, Capacity: new(1000)}))
		take := func(int) { bare(w, api.TakeLease, dev, api.LeaseRequest{Resource: "db", Shared: true}) }
		times(n, take)
		return take
	},
	"a claim, and the gate after it": func(w *world, n int) func(int) {
		holder, _ := w.claimsOn(n)
		return func(i int) {
			bare(w, api.Claim, holder, api.ClaimRequest{Resource: "repo", Paths: []string{fmt.Sprint("new/", i), "old/1"}})
			bare(w, api.Gate, holder, api.GateRequest{Resource: "repo", Path: "old/2"})
		}
	},
	"a suspension of one with many claims": func(w *world, n int) func(int) {
		w.claimsOn(n)
		return func(int) {
			bare(w, api.Suspend, w.op, api.StandingRequest{Name: "holder", Reason: "r"})
			bare(w, api.Reinstate, w.op, api.StandingRequest{Name: "holder", Reason: "r"})
		}
	},
	"a suspension of one with many below it": func(w *world, n int) func(int) {
		lead := w.agent("lead", "spawn")
		times(n/2, func(i int) { w.spawn(lead, fmt.Sprint("child-", i)) })
		return func(int) {
			bare(w, api.Suspend, w.op, api.StandingRequest{Name: "lead", Reason: "r"})
			bare(w, api.Reinstate, w.op, api.StandingRequest{Name: "lead", Reason: "r"})
		}
	},
	"a suspension of a family": func(w *world, n int) func(int) {
		invite, _ := w.fleet(n)
		return func(int) { bare(w, api.SuspendFamily, w.op, api.FamilyRequest{Family: invite.Family, Reason: "r"}) }
	},
	"a hand-over": func(w *world, n int) func(int) {
		must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease}))
		_, agents := w.fleet(n, "use:db")
		lease := bare(w, api.TakeLease, w.op, api.LeaseRequest{Resource: "db"})
		var waits []<-chan result[api.Lease]
		for _, a := range agents {
			waits = append(waits, waiting(w, func() (api.Lease, error) {
				return do(w, api.TakeLease, a, api.LeaseRequest{Resource: "db", Wait: aWhile})
			}))
		}
		return func(i int) {
			bare(w, api.ReleaseLease, w.op, api.ReleaseRequest{ID: lease.ID})
			got := <-waits[i]
			lease = must(got.value, got.err)
		}
	},
	"taking the next task, and finishing it": func(w *world, n int) func(int) {
		dev := w.backlog(n)
		return func(int) {
			bare(w, api.FinishTask, dev, api.TaskStepRequest{ID: bare(w, api.TakeNextTask, dev, api.NextTaskRequest{}).Task.ID})
		}
	},
	"finishing a task that many come after": func(w *world, n int) func(int) {
		firsts := []int64{w.taken(w.op), w.taken(w.op)}
		w.fileMany(n, func(int) api.TaskTerms { return api.TaskTerms{After: firsts} })
		return func(i int) { bare(w, api.FinishTask, w.op, api.TaskStepRequest{ID: firsts[i]}) }
	},
	"a suspension of one with many tasks": func(w *world, n int) func(int) {
		dev := w.agent("dev")
		times(n, func(int) { w.taken(dev) })
		return func(int) {
			bare(w, api.Suspend, w.op, api.StandingRequest{Name: "dev", Reason: "r"})
			bare(w, api.Reinstate, w.op, api.StandingRequest{Name: "dev", Reason: "r"})
		}
	},
	"a reply to many followers": func(w *world, n int) func(int) {
		thread := w.post(w.op, "general", "Follow this.")
		_, agents := w.fleet(2 * n)
		times(2*n, func(i int) { bare(w, api.SetFollow, agents[i], api.FollowRequest{Thread: thread}) })
		return func(i int) { w.reply(agents[i], thread, "Noted.") }
	},
	"an ack before unreadable items": func(w *world, n int) func(int) {
		reader, writer := w.agent("reader"), w.agent("writer")
		thread := w.post(reader, "general", "Report here.")
		times(n, func(int) { w.reply(writer, thread, "Done.") })
		bare(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "reader", Remove: []string{"post:general"}})
		return func(int) {
			equal(w.t, bare(w, api.AckInbox, reader, api.AckRequest{Cursor: fmt.Sprint(thread)}).Unread, 0)
		}
	},
	"a list of principals for one who knows none": func(w *world, n int) func(int) {
		w.fleet(n)
		loner := w.only("loner")
		return func(int) {
			equal(w.t, len(bare(w, api.ListPrincipals, loner, api.ListPrincipalsRequest{}).Principals), 2)
		}
	},
}

func TestCostDoesNotGrowWithWhatStands(t *testing.T) {
	for name, prepare := range growing {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cost := func(n int) storetest.Work {
				w := newWorld(t, unlimited)
				operation := prepare(w, n)
				operation(0)
				w.work.Take()
				operation(1)
				c := w.work.Take()
				return storetest.Work{Statements: c.Writer.Statements + c.Readers.Statements, Rows: c.Writer.Rows + c.Readers.Rows}
			}
			small, large := cost(40), cost(400)
			most := storetest.Work{Statements: small.Statements * 5 / 4, Rows: small.Rows * 5 / 4}
			if name == "a hand-over" {
				// The next in line looks again in its own time, so either round may count that look.
				most = storetest.Work{Statements: small.Statements * 2, Rows: small.Rows * 2}
			}
			if small.Statements == 0 || large.Statements > most.Statements || large.Rows > most.Rows {
				t.Errorf("it costs %+v, and at ten times the size %+v", small, large)
			}
		})
	}
}

func TestStatusFindsWhatIsOwedAmongCopiesThatAreNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, unlimited)
	owner, ids := w.copiesOn(10)
	owed := func(by engine.Call) int { return len(must(do(w, api.GetStatus, by, api.None{})).Reviews) }
	equal(t, fmt.Sprint(owed(owner), owed(w.op)), "10 0")
	must(do(w, api.Approve, owner, api.ApproveRequest{ID: ids[5], Revision: 1}))
	equal(t, fmt.Sprint(owed(owner), owed(w.op)), "9 0")
	must(do(w, api.Veto, w.op, api.EndRequest{ID: ids[0], Reason: "r"}))
	equal(t, fmt.Sprint(owed(owner), owed(w.op)), "8 9")
}
