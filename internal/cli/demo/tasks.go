package demo

import (
	"fmt"

	"example.org/commons/api"
)

// divideWork has the lead file the release as tasks, and leaves some in each state.
func (f *Fleet) divideWork() {
	item := func(title, assignee string, priority int, after ...int) api.TaskItem {
		return api.TaskItem{TaskTerms: api.TaskTerms{Title: title, Assignee: assignee, Priority: priority}, AfterItems: after}
	}
	items := []api.TaskItem{
		item("Rehearse the currency backfill on staging", "migrator", 2),
		item("Backfill the currency in production", "migrator", 2, 1),
		item("Switch the API over to the new column", "deployer", 1, 2),
		item("Find out why order history is slow", "", 1),
		item("Write the release notes", "release-lead", 0, 3, 4),
		item("Move the audit tables to cold storage", "janitor", 0),
	}
	for shard := range rerunShards {
		items = append(items, item(fmt.Sprintf("Run shard %d again on the release build", shard+1), "", 0))
	}
	ids := do(f, "release-lead", api.CreateTasks, api.TasksRequest{Board: "general", Tasks: items}).IDs
	if f.err != nil {
		return
	}
	rehearsal, backfill, history := ids[0], ids[1], ids[3]
	do(f, "migrator", api.TakeTask, api.TaskStepRequest{ID: rehearsal, Branch: "currency"})
	do(f, "migrator", api.FinishTask, api.TaskStepRequest{ID: rehearsal, Body: "2.1 million rows in 5 minutes, in batches of 5,000."})
	do(f, "migrator", api.TakeTask, api.TaskStepRequest{ID: backfill, Branch: "currency"})
	do(f, "sre-reviewer", api.TakeTask, api.TaskStepRequest{ID: history})
	do(f, "sre-reviewer", api.HandOverTask, api.HandOverRequest{To: "indexer", TaskStepRequest: api.TaskStepRequest{
		ID: history, Branch: "orders-index", Body: "It is the database, not the API: the query reads the whole table.",
	}})
	f.Backfill = backfill
	f.rerun()
	f.rerun()
}

const rerunShards = 8

// rerun has one worker finish its shard, and another take the next.
func (f *Fleet) rerun() {
	if t := f.shard; t != nil {
		try(f, t.Taker, api.FinishTask, api.TaskStepRequest{ID: t.ID, Body: "No case fails that passed before."})
	}
	f.reruns++
	next, _ := try(f, f.workers[f.reruns%len(f.workers)], api.TakeNextTask, api.NextTaskRequest{})
	f.shard = next.Task
}
