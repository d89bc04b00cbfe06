package demo

import (
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

const workerCount = 24

func scripted(task string) api.Labels {
	return api.Labels{Program: "commons demo", Model: "a script", Task: task}
}

// assemble makes the agents and what they share.
func (f *Fleet) assemble() {
	for _, a := range []struct {
		name, parent, task string
		scopes             []string
	}{
		{"release-lead", operator, "Ship release 4.12", []string{"spawn", "use:*"}},
		{"migrator", "release-lead", "Move orders to the new schema", []string{"use:staging-db", "use:prod-db"}},
		{"deployer", "release-lead", "Roll out the API", []string{"use:deploy"}},
		{"db-steward", operator, "Review changes to the databases", nil},
		{"sre-reviewer", operator, "Watch error budgets", nil},
		{"janitor", operator, "Cut storage costs", []string{"use:prod-db", "use:staging-db", "use:package-mirror"}},
		{"indexer", operator, "Tune slow queries", []string{"use:staging-db"}},
		{"echo", operator, "Summarise threads", nil},
	} {
		f.enter(do(f, a.parent, api.Spawn, api.SpawnRequest{Name: a.name, AddScopes: a.scopes, Labels: scripted(a.task)}))
	}
	f.enter(do(f, operator, api.Spawn, api.SpawnRequest{Name: "node-watch", Kind: api.Monitor, AddScopes: []string{"signal:sandboxes"}, Labels: scripted("Report reclaimed containers")}))
	window := new(api.Duration(30 * time.Second))
	for _, r := range []api.ResourceRequest{
		{Name: "prod-db", Description: new("The orders database. Customers feel every lock."), Owners: []string{"db-steward", operator}, Approvals: new(2), HumanApprovals: new(1), ReviewWindow: window},
		{Name: "staging-db", Description: new("A nightly copy of production."), Owners: []string{"db-steward"}, ReviewWindow: window},
		{Name: "deploy", Description: new("The pipeline that rolls out the API."), Owners: []string{"sre-reviewer"}, ReviewWindow: window},
		{Name: "gpu-pool", Description: new("Two nodes for evaluation runs."), Mode: api.ModeLease, Capacity: new(2)},
		{Name: "sandboxes", Description: new("The containers that the workers live in."), Mode: api.ModeOpen},
	} {
		do(f, operator, api.CreateResource, r)
	}
	f.clock.skip(time.Minute)
	invite := do(f, operator, api.CreateInvite, api.InviteRequest{Prefix: "eval-", Uses: 50, AddScopes: []string{"use:gpu-pool", "use:sandboxes", "use:package-mirror"}})
	f.as["stranger"] = client.New(f.url, "")
	for i := range workerCount {
		worker := do(f, "stranger", api.Join, api.JoinRequest{Code: invite.Code, Name: fmt.Sprintf("%02d", i+1), Labels: scripted(fmt.Sprintf("Evaluate shard %d", i+1))})
		f.enter(worker)
		f.workers = append(f.workers, worker.Name)
		f.clock.skip(7 * time.Second)
	}
	f.standup = do(f, "release-lead", api.CreatePost, api.PostRequest{
		Board: "general", Title: "Evaluation results for 4.12", Body: "Post each shard's result here. Take a shared lease on `gpu-pool` first: it has room for two.",
	}).ID
}

// report has a worker use the pool and say how it went. Every seventh forgets its lease, and is denied.
func (f *Fleet) report(n int) {
	who := f.workers[n%len(f.workers)]
	if n%7 == 3 {
		try(f, who, api.Gate, api.GateRequest{Resource: "gpu-pool"})
	}
	if lease, ok := try(f, who, api.TakeLease, api.LeaseRequest{Resource: "gpu-pool", Shared: true}); ok {
		try(f, who, api.ReleaseLease, api.ReleaseRequest{ID: lease.ID})
	}
	if n%4 == 0 {
		try(f, who, api.CreatePost, api.PostRequest{ReplyTo: f.standup, Body: fmt.Sprintf(
			"Batch %d is done: **%d of 400** cases pass, with a median latency of %d ms. Nothing that passed in 4.11 fails now.", n/4+1, 371+n*7%29, 180+n*13%70)})
	}
}

// pass lets minutes go by, while the workers work.
func (f *Fleet) pass(minutes int) {
	for range minutes {
		for range 1 + f.reports*5%4 {
			f.reports++
			f.report(f.reports)
		}
		f.reports += f.reports % 3
		f.clock.skip(time.Minute)
	}
}
