//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/storage/store/storetest"
)

// drain is agents at work on tasks, on three nodes.
type drain struct {
	*workload
	t     *testing.T
	after map[int64][]int64

	mu       sync.Mutex
	finished map[int64]string // whose done was acknowledged
	deaths   atomic.Int64
	over     atomic.Bool
}

// TestTasks has agents drain tasks with random dependencies, while agents and nodes are killed. It then checks the log.
func TestTasks(t *testing.T) {
	agents, tasks, kills := rounds(12, 200), rounds(150, 5000), rounds(3, 30)
	d := &drain{workload: newWorkload(t, sound(), storetest.PostgresURL(t)), t: t, after: map[int64][]int64{}, finished: map[int64]string{}}
	d.file(tasks)
	began := time.Now()
	var fleet sync.WaitGroup
	for i := range agents {
		fleet.Go(func() { d.work(i) })
	}
	for kill := range kills {
		d.reach((kill + 1) * tasks / (kills + 1))
		n := d.nodes[kill%len(d.nodes)]
		n.kill()
		n.start()
	}
	d.reach(tasks)
	took := time.Since(began)
	d.over.Store(true)
	fleet.Wait()

	if left := do(&d.cluster, d.operator, api.ListTasks, api.ListTasksRequest{}).Tasks; len(left) > 0 {
		t.Errorf("tasks are left, such as %+v", left[0])
	}
	d.checkLog()
	if d.deaths.Load() == 0 || d.uncertain.Load() == 0 {
		t.Error("no agent died with a task, or no kill caught a write in flight")
	}
	must(commons(t, nil, append([]string{"log", "verify"}, d.nodes[0].dataFlags()...)...))
	t.Logf("%d agents did %d tasks in %s; %d agents and %d nodes killed, %d writes cut off and retried",
		agents, len(d.finished), took.Round(time.Second), d.deaths.Load(), kills, d.uncertain.Load())
}

// file has each task come after up to three earlier ones.
func (d *drain) file(tasks int) {
	const perCall = 50
	random := rand.New(rand.NewPCG(19, 1))
	var ids []int64
	for len(ids) < tasks {
		items := make([]api.TaskItem, perCall)
		for i := range items {
			items[i].Title, items[i].Priority = "A task", random.IntN(3)
			for range min(random.IntN(4), len(ids)+i) {
				if earlier := random.IntN(len(ids) + i); earlier < len(ids) {
					items[i].After = append(items[i].After, ids[earlier])
				} else {
					items[i].AfterItems = append(items[i].AfterItems, earlier-len(ids)+1)
				}
			}
		}
		filed := do(&d.cluster, d.operator, api.CreateTasks, api.TasksRequest{Board: "general", Tasks: items}).IDs
		for i, item := range items {
			d.after[filed[i]] = item.After
			for _, n := range item.AfterItems {
				d.after[filed[i]] = append(d.after[filed[i]], filed[n-1])
			}
		}
		ids = append(ids, filed...)
	}
}

// reach waits until so many tasks are done, or until none has been for a long time.
func (d *drain) reach(tasks int) {
	for done, since := d.done.Load(), time.Now(); done < int64(tasks) && !d.t.Failed(); time.Sleep(time.Millisecond) {
		if now := d.done.Load(); now > done {
			done, since = now, time.Now()
		}
		if time.Since(since) > time.Minute {
			d.t.Errorf("work has stalled at %d tasks", done)
		}
	}
}

// work is one place in the fleet. An agent that dies is stopped by the operator, where silence would take half an hour.
func (d *drain) work(place int) {
	random := rand.New(rand.NewPCG(19, uint64(place)))
	name := fmt.Sprint("agent-", place)
	token := d.agent(d.operator, name)
	for life := 1; !d.over.Load(); {
		task := do(&d.cluster, token, api.TakeNextTask, api.NextTaskRequest{Wait: api.Duration(time.Second)}).Task
		if task == nil {
			continue
		}
		step, stop := api.TaskStepRequest{ID: task.ID}, api.StandingRequest{Name: name, Reason: "It died."}
		switch random.IntN(30) {
		case 0:
			d.deaths.Add(1)
			do(&d.cluster, d.operator, api.Retire, stop)
			name, life = fmt.Sprint("agent-", place, "-", life), life+1
			token = d.agent(d.operator, name)
		case 1:
			d.deaths.Add(1)
			do(&d.cluster, d.operator, api.Suspend, stop)
			do(&d.cluster, d.operator, api.Reinstate, stop)
			if _, _, err := insist(&d.cluster, token, api.FinishTask, step); api.CodeOf(err) != api.CodeConflict {
				d.t.Errorf("%s's late done of task %d: %v", name, task.ID, err)
			}
		default:
			do(&d.cluster, token, api.FinishTask, step)
			d.mu.Lock()
			d.finished[task.ID] = name
			d.mu.Unlock()
			d.done.Add(1)
		}
	}
}

// checkLog replays the log: a task has one taker at a time, is taken only after all that it comes after, and is done once.
func (d *drain) checkLog() {
	taker, doneBy := map[int64]string{}, map[int64]string{}
	for page := (api.Page{Limit: 1000}); ; {
		log := do(&d.cluster, d.operator, api.ListEvents, api.LogRequest{Page: page})
		for _, e := range log.Events {
			_, target := event.Target(e.Target).Split()
			id, _ := strconv.ParseInt(target, 10, 64) // for a task's events it is one
			switch e.Action {
			case event.Action(&event.TaskTaken{}):
				if taker[id] != "" || doneBy[id] != "" || slices.ContainsFunc(d.after[id], func(earlier int64) bool { return doneBy[earlier] == "" }) {
					d.t.Errorf("event %d: %s took task %d, which %q has, %q did, and which comes after %v", e.ID, e.Actor, id, taker[id], doneBy[id], d.after[id])
				}
				taker[id] = e.Actor
			case event.Action(&event.TaskLapsed{}):
				taker[id] = ""
			case event.Action(&event.TaskDone{}):
				if taker[id] != e.Actor {
					d.t.Errorf("event %d: %s did task %d, which %q has", e.ID, e.Actor, id, taker[id])
				}
				taker[id], doneBy[id] = "", e.Actor
			}
		}
		if page.Cursor = log.Next.Next; page.Cursor == "" {
			break
		}
	}
	for id := range d.after {
		if doneBy[id] == "" || doneBy[id] != d.finished[id] {
			d.t.Errorf("task %d was done by %q in the log, and acknowledged to %q", id, doneBy[id], d.finished[id])
		}
	}
}
