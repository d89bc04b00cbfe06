package ops_test

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/oversight"
)

func (e *estate) vetoedAtWork() int64 {
	id, _ := e.running(e.dev)
	check(e.veto(e.owner, id))
	return id
}

func (e *estate) lapsed() (proposal, lease int64) {
	proposal, lease = e.running(e.dev)
	e.clock.Advance(10 * time.Minute)
	return proposal, lease
}

func (e *estate) claimedByDev() {
	e.update(api.ResourceRequest{Mode: api.ModeLease, Match: &api.Match{Repo: "app"}})
	must(e.claim(e.dev, "a.go"))
}

// ask has an agent of a sponsor without rights of its own ask for scopes, or put a question.
func (e *estate) ask(scopes ...string) (sponsor, asker engine.Call, id int64) {
	sponsor = e.human("sam", "spawn")
	asker = e.spawn(sponsor, "kid")
	return sponsor, asker, must(do(e, api.CreateAsk, asker, api.AskRequest{Reason: "May I?", Scopes: scopes})).ID
}

func (e *estate) passedAWrite() int64 {
	id, lease := e.running(e.dev)
	check(e.request(e.dev, "PUT a.db.test/rows"))
	check(e.Traffic.Flush(ctx))
	must(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: lease}))
	e.clock.Advance(time.Minute)
	check(e.Tick(ctx))
	return id
}

// Each case gives what one reader is advised. want is the operation, or "" where it has nothing to do.
var stepCases = []struct {
	name, want string
	play       func(e *estate) advised
}{
	{"a veto, to the owner", "close-proposal", func(e *estate) advised { return e.reads(e.owner, e.vetoedAtWork()) }},
	{"a veto, to the proposer", "create-post", func(e *estate) advised { e.vetoedAtWork(); return e.notified(e.dev) }},
	{"a veto, to one who can only read", "", func(e *estate) advised { return e.reads(e.only("eye", "read:*"), e.vetoedAtWork()) }},
	{"a veto that has been closed", "", func(e *estate) advised {
		id := e.vetoedAtWork()
		must(do(e, api.CloseProposal, e.owner, api.CloseRequest{ID: id}))
		return e.reads(e.op, id)
	}},
	{"a block, to another agent", "create-post", func(e *estate) advised {
		e.vetoedAtWork()
		ada := e.agent("ada", "use:db")
		return e.told(ada, e.gate(ada))
	}},
	{"a block, at the gateway, to an agent that cannot post", "create-ask", func(e *estate) advised {
		e.vetoedAtWork()
		mute := e.only("mute", "use:db")
		return e.told(mute, e.request(mute, "PUT a.db.test/rows"))
	}},
	{"a block, to an operator", "close-proposal", func(e *estate) advised { e.vetoedAtWork(); return e.told(e.op, e.gate(e.op)) }},
	{"a lapse, at the gate", "close-proposal", func(e *estate) advised { e.lapsed(); return e.told(e.dev, e.gate(e.dev)) }},
	{"a lapse, at the release", "release-lease", func(e *estate) advised {
		_, lease := e.lapsed()
		return e.told(e.dev, errOf(do(e, api.ReleaseLease, e.dev, api.ReleaseRequest{ID: lease})))
	}},
	{"a lapse, and then a bid with no proposal", "take-lease", func(e *estate) advised {
		e.lapsed()
		return e.told(e.dev, errOf(e.take(e.dev, api.LeaseRequest{})))
	}},
	{"no proposal", "propose", func(e *estate) advised { return e.told(e.dev, e.gate(e.dev)) }},
	{"an open proposal, at the gate", "get-proposal", func(e *estate) advised { e.propose(e.dev); return e.told(e.dev, e.gate(e.dev)) }},
	{"an open proposal, at the lease", "get-proposal", func(e *estate) advised { return e.told(e.dev, errOf(e.lease(e.dev, e.propose(e.dev)))) }},
	{"a cleared proposal", "take-lease", func(e *estate) advised { e.cleared(e.dev); return e.told(e.dev, e.gate(e.dev)) }},
	{"a hold", "get-proposal", func(e *estate) advised {
		id, _ := e.running(e.dev)
		must(e.hold(e.reviewer, id, 0))
		return e.told(e.dev, e.gate(e.dev))
	}},
	{"a write that was not planned", "propose", func(e *estate) advised {
		id := must(do(e, api.Propose, e.dev, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Requests: []string{"PUT /rows"}})).ID
		check(e.approve(e.owner, id))
		e.clock.Advance(time.Minute)
		must(e.lease(e.dev, id))
		return e.told(e.dev, e.request(e.dev, "DELETE a.db.test/rows"))
	}},
	{"no lease", "take-lease", func(e *estate) advised {
		e.update(api.ResourceRequest{Mode: api.ModeLease})
		return e.told(e.dev, e.gate(e.dev))
	}},
	{"another's lease", "create-post", func(e *estate) advised {
		e.running(e.dev)
		ada := e.agent("ada", "use:db")
		return e.told(ada, e.gate(ada))
	}},
	{"another's lease, to an agent that cannot write to it", "create-ask", func(e *estate) advised {
		e.running(e.dev)
		mute := e.only("mute", "use:db")
		return e.told(mute, e.gate(mute))
	}},
	{"another's file", "create-post", func(e *estate) advised {
		e.claimedByDev()
		ada := e.agent("ada", "use:db")
		return e.told(ada, errOf(e.claim(ada, "a.go")))
	}},
	{"a file that is wanted", "release-lease", func(e *estate) advised {
		e.claimedByDev()
		e.refused(errOf(e.claim(e.agent("ada", "use:db"), "a.go")), api.CodeLeased)
		return e.notified(e.dev)
	}},
	{"a missing scope", "create-ask", func(e *estate) advised { return e.told(e.reviewer, e.gate(e.reviewer)) }},
	{"a scope that is for people", "create-ask", func(e *estate) advised {
		return e.told(e.dev, errOf(do(e, api.Spawn, e.dev, api.SpawnRequest{Name: "boss", Kind: api.Human})))
	}},
	{"a host with no route", "create-ask", func(e *estate) advised { return e.told(e.dev, e.request(e.dev, "GET other.test/")) }},
	{"an announcement", "create-post", func(e *estate) advised {
		return e.told(e.dev, errOf(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Body: "All!", Kind: api.PostAnnouncement})))
	}},
	{"a question, to the sponsor", "answer-ask", func(e *estate) advised { sponsor, _, _ := e.ask(); return e.notified(sponsor) }},
	{"a question, to the asker", "", func(e *estate) advised { _, asker, id := e.ask(); return e.reads(asker, id) }},
	{"an ask for a scope, to an operator", "answer-ask", func(e *estate) advised { _, _, id := e.ask("use:db"); return e.reads(e.op, id) }},
	{"an ask for a scope that the sponsor lacks", "answer-ask", func(e *estate) advised { sponsor, _, _ := e.ask("use:db"); return e.notified(sponsor) }},
	{"a hidden post", "create-ask", func(e *estate) advised {
		must(e.act(e.op, api.ActHide, e.post(e.dev, "general", "Noise")))
		return e.notified(e.dev)
	}},
	{"a silence", "create-ask", func(e *estate) advised {
		must(e.act(e.op, api.ActSilence, e.post(e.dev, "general", "Noise")))
		return e.told(e.dev, errOf(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Body: "More"})))
	}},
	{"an erasure of nothing", "list-events", func(e *estate) advised {
		post := e.post(e.dev, "general", "Noise")
		must(e.act(e.op, api.ActErase, post))
		return e.told(e.op, errOf(e.act(e.op, api.ActErase, post)))
	}},
	{"a loop, to an operator", "list-events", func(e *estate) advised {
		last := e.post(e.dev, "general", "Thanks")
		for turn := 0; ; turn++ {
			e.clock.Advance(time.Second)
			post, err := do(e, api.CreatePost, []engine.Call{e.owner, e.dev}[turn%2], api.PostRequest{ReplyTo: last, Body: "Thanks"})
			if err != nil {
				e.refused(err, api.CodeLoop)
				return e.notified(e.op)
			}
			last = post.ID
		}
	}},
	{"a leaked token", "issue-token", func(e *estate) advised {
		sponsor, kid, _ := e.ask()
		e.refused(errOf(do(e, api.CreatePost, kid, api.PostRequest{Board: "general", Body: kid.Token})), api.CodeSecretDetected)
		return e.notified(sponsor)
	}},
	{"a token near its end", "issue-token", func(e *estate) advised {
		must(do(e, api.Spawn, e.op, api.SpawnRequest{Name: "brief", TTL: days(30)}))
		e.clock.Advance(30*24*time.Hour - time.Hour)
		check(e.Tick(ctx))
		return e.notified(e.op)
	}},
	{"a lease's totals, to the proposer", "list-traffic", func(e *estate) advised { return e.reads(e.dev, e.passedAWrite()) }},
	{"a lease's totals, to a reviewer", "", func(e *estate) advised { return e.reads(e.reviewer, e.passedAWrite()) }},
	{"a restore", "end-freeze", func(e *estate) advised {
		e.clock.Advance(time.Hour)
		must(oversight.AfterRestore(ctx, e.Engine))
		return e.notified(e.op)
	}},
	{"an alert", "get-alert", func(e *estate) advised {
		must(do(e, api.RecordSignals, e.monitor("docker"), resets(0, 5)))
		return e.notified(e.dev)
	}},
	{"a steward's freeze of all", "start-freeze", func(e *estate) advised {
		r := e.run("eval")
		return e.told(r.steward, errOf(do(e, api.StartFreeze, r.steward, api.FreezeRequest{Reason: "drill"})))
	}},
	{"a wipe of an open space", "close-space", func(e *estate) advised {
		e.run("eval")
		return e.told(e.op, errOf(do(e, api.WipeSpace, e.op, api.EndSpaceRequest{Name: "eval", Reason: "over"})))
	}},
	{"a transfer to one who has less", "change-grants", func(e *estate) advised {
		e.human("sam")
		e.spawn(e.human("lee", "spawn", "use:db"), "kid", "use:db")
		return e.told(e.op, errOf(do(e, api.Transfer, e.op, api.TransferRequest{Name: "lee", To: "sam"})))
	}},
	{"a task, to its assignee", "take-task", func(e *estate) advised { e.file(e.op, api.TaskTerms{Assignee: "dev"}); return e.notified(e.dev) }},
	{"a task, to another than its assignee", "", func(e *estate) advised { return e.reads(e.owner, e.file(e.op, api.TaskTerms{Assignee: "dev"})) }},
	{"a task that has been taken since", "", func(e *estate) advised { return e.reads(e.owner, e.taken(e.dev)) }},
	{"another's task, at the take", "take-next-task", func(e *estate) advised { return e.told(e.owner, e.step(api.TakeTask, e.owner, e.taken(e.dev))) }},
	{"another's task, at done", "take-next-task", func(e *estate) advised { return e.told(e.owner, e.step(api.FinishTask, e.owner, e.taken(e.dev))) }},
	{"a task that is not taken, at done", "take-task", func(e *estate) advised {
		return e.told(e.dev, e.step(api.FinishTask, e.dev, e.file(e.op, api.TaskTerms{})))
	}},
	{"a dropped task, at done", "take-next-task", func(e *estate) advised {
		id := e.taken(e.dev)
		check(e.step(api.DropTask, e.op, id))
		return e.told(e.dev, e.step(api.FinishTask, e.dev, id))
	}},
	{"a taken task, at a change", "release-task", func(e *estate) advised {
		return e.told(e.op, errOf(do(e, api.ChangeTask, e.op, api.ChangeTaskRequest{ID: e.taken(e.dev), Assignee: new("")})))
	}},
	{"a hand-over", "finish-task", func(e *estate) advised {
		must(e.handOver(e.owner, e.taken(e.owner), "dev"))
		return e.notified(e.dev)
	}},
	{"a task after a dropped one", "change-task", func(e *estate) advised {
		first := e.file(e.op, api.TaskTerms{})
		e.file(e.dev, api.TaskTerms{After: []int64{first}})
		check(e.step(api.DropTask, e.op, first))
		return e.notified(e.dev)
	}},
}
