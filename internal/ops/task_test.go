package ops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

func TestTasksAreTakenByPriorityAndInTheirOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	lead, ada, bob := w.agent("lead"), w.agent("ada"), w.agent("bob")
	old := w.file(lead, api.TaskTerms{})
	urgent := w.file(lead, api.TaskTerms{Priority: 5})
	bobs := w.file(lead, api.TaskTerms{Priority: 9, Assignee: "Bob"})
	last := w.file(lead, api.TaskTerms{Priority: 100, After: []int64{urgent, old, old}})
	idle := w.file(lead, api.TaskTerms{Priority: -100})
	equal(t, w.tasks(ada, api.ListTasksRequest{}), inOrder(last, bobs, urgent, old, idle))
	equal(t, w.inbox(bob), "task:task")
	equal(t, must(do(w, api.GetStatus, ada, api.None{})).ReadyTasks, 3)

	w.refused(w.step(api.TakeTask, ada, last), api.CodeConflict, fmt.Sprintf("waiting for tasks %d and %d", old, urgent))
	w.refused(w.step(api.TakeTask, ada, bobs), api.CodeForbidden, "assigned to bob")
	equal(t, inOrder(w.next(ada), w.next(ada), w.next(bob)), inOrder(urgent, old, bobs))
	w.refused(w.step(api.TakeTask, bob, old), api.CodeConflict, "taken by ada")
	w.refused(w.step(api.FinishTask, bob, old), api.CodeConflict, "you do not have it")

	check(w.step(api.FinishTask, ada, urgent))
	equal(t, w.stands(last), fmt.Sprint("waiting for task ", old))
	done := must(do(w, api.FinishTask, ada, api.TaskStepRequest{ID: old, Body: "Merged.", Branch: "fix"}))
	equal(t, fmt.Sprint(done.State, " ", done.Taker, " ", done.Note, " ", done.Branch), "done ada Merged. fix")
	w.refused(w.step(api.FinishTask, ada, old), api.CodeConflict, "is done, by ada")
	equal(t, w.inbox(lead), "reply:done reply:done task:notice")
	equal(t, w.next(bob), last)
	equal(t, w.kinds(last), "task notice take")

	equal(t, w.tasks(ada, api.ListTasksRequest{All: true}), inOrder(last, bobs, idle, old, urgent))
	equal(t, w.tasks(ada, api.ListTasksRequest{State: api.TaskDone, Taker: "ada"}), inOrder(old, urgent))
	equal(t, w.tasks(ada, api.ListTasksRequest{Assignee: "bob", Board: "general"}), inOrder(bobs))
	page := must(do(w, api.ListTasks, ada, api.ListTasksRequest{All: true, Page: api.Page{Limit: 2}}))
	equal(t, w.tasks(ada, api.ListTasksRequest{All: true, Page: api.Page{Cursor: page.Next.Next}}), inOrder(idle, old, urgent))
	equal(t, len(must(do(w, api.GetStatus, bob, api.None{})).Tasks), 2)
	w.verify()
}

func TestABadDependencyIsRefusedByName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, member := w.only("ada", "post:general"), w.run("eval").join("a")
	unread := must(do(w, api.CreateTask, w.op, api.TaskRequest{Board: "alerts", TaskTerms: api.TaskTerms{Title: "t"}})).ID
	inSpace, dropped, post := w.file(member, api.TaskTerms{}), w.file(ada, api.TaskTerms{}), w.post(ada, "general", "No task.")
	check(w.step(api.DropTask, ada, dropped))
	for _, id := range []int64{9999, unread, inSpace, post} {
		w.refused(errOf(w.tryFile(ada, api.TaskTerms{After: []int64{id}})), api.CodeInvalid, fmt.Sprintf("after has %d, which is no task that you can read", id))
	}
	w.refused(errOf(w.tryFile(w.op, api.TaskTerms{After: []int64{inSpace}})), api.CodeInvalid, "not in the same space")
	w.refused(errOf(w.tryFile(ada, api.TaskTerms{After: []int64{dropped}})), api.CodeInvalid, "was dropped")
	w.refused(errOf(w.tryFile(w.op, api.TaskTerms{Assignee: "eval.agent-a"})), api.CodeConflict, "cannot take tasks on general")
	w.refused(errOf(w.tryFile(member, api.TaskTerms{Assignee: "ada"})), api.CodeNotFound)

	a := w.file(ada, api.TaskTerms{})
	b := w.file(ada, api.TaskTerms{After: []int64{a}})
	c := w.file(ada, api.TaskTerms{After: []int64{b}})
	reorder := func(id int64, after ...int64) error {
		return errOf(do(w, api.ChangeTask, ada, api.ChangeTaskRequest{ID: id, After: after}))
	}
	w.refused(reorder(a, c), api.CodeInvalid, fmt.Sprintf("cycle: task %d after task %d after task %d after task %d", a, c, b, a))
	w.refused(reorder(a, a), api.CodeInvalid, "cycle")
	equal(t, w.stands(a), "ready")
}

func TestSeveralTasksAreFiledAllOrNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) { o.Limits.PostsPerMinute = 10 })
	ada := w.agent("ada")
	ada.Key = "plan"
	item := func(title string, after ...int) api.TaskItem {
		return api.TaskItem{TaskTerms: api.TaskTerms{Title: title}, AfterItems: after}
	}
	file := func(items ...api.TaskItem) (api.FiledTasks, error) {
		return do(w, api.CreateTasks, ada, api.TasksRequest{Board: "general", Tasks: items})
	}
	equal(t, w.refused(errOf(file(item("a"), item(" "))), api.CodeInvalid, "item 2").Field, "tasks[1].title")
	w.refused(errOf(file(item("a", 3), item("b"))), api.CodeInvalid, "items go from 1 to 2")
	w.refused(errOf(file(item("a"), item("b", 3), item("c", 2))), api.CodeInvalid, `cycle: "b" after "c" after "b"`)
	equal(t, w.tasks(ada, api.ListTasksRequest{All: true}), "[]")

	plan := []api.TaskItem{item("a", 2, 2), item("b"), item("c", 1), item("d"), item("e"), item("f")}
	ids := must(file(plan...)).IDs
	equal(t, inOrder(must(file(plan...)).IDs...), inOrder(ids...))
	equal(t, w.task(ids[2]).Title+" is "+w.stands(ids[2]), fmt.Sprint("c is waiting for task ", ids[0]))
	equal(t, w.stands(ids[0]), fmt.Sprint("waiting for task ", ids[1]))
	w.refused(errOf(file(plan...)), api.CodeTooFast) // each task counted as a post
}

func TestTasksAfterADroppedOneKeepWaiting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob, eve := w.agent("ada"), w.agent("bob"), w.agent("eve")
	first := w.file(ada, api.TaskTerms{})
	second := w.file(bob, api.TaskTerms{After: []int64{first}})
	w.refused(w.step(api.DropTask, eve, first), api.CodeForbidden)
	check(w.step(api.DropTask, ada, first))
	equal(t, w.inbox(bob), "task:notice")
	equal(t, w.next(eve), 0)
	free := api.ChangeTaskRequest{ID: second, After: []int64{}, Assignee: new("eve")}
	w.refused(errOf(do(w, api.ChangeTask, eve, free)), api.CodeForbidden)
	must(do(w, api.ChangeTask, bob, free))
	equal(t, w.inbox(eve), "task:notice")
	equal(t, w.next(eve), second)
}

func TestManyTasksAfterOneAreToldAfterACrash(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.taken(w.op)
	later := w.fileMany(50, func(int) api.TaskTerms { return api.TaskTerms{After: []int64{first}} })
	check(w.step(api.FinishTask, w.op, first))
	equal(t, w.stands(later[49]), "ready")
	check(w.step(api.TakeTask, w.op, later[49]))
	w.restart()
	check(w.FollowUp(ctx))
	equal(t, must(do(w, api.GetStatus, w.op, api.None{})).ReadyTasks, 49)
	equal(t, w.stands(later[49]), "taken by operator")
}

func TestAHandOverMovesAllOrNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada", "use:repo"), w.agent("bob", "use:repo")
	w.agent("eve")
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease}))
	must(do(w, api.Claim, ada, api.ClaimRequest{Resource: "repo", Paths: []string{"db/a.go", "db/b.go", "main.go"}}))
	deadline := must(do(w, api.ListLeases, ada, api.ListLeasesRequest{})).Leases[0].Deadline
	holders := func() (names string) {
		for _, l := range must(do(w, api.ListLeases, w.op, api.ListLeasesRequest{})).Leases {
			names += l.Holder + ":" + l.Paths[0] + " "
			equal(t, l.Deadline, deadline)
		}
		return names
	}
	id, before := w.file(w.op, api.TaskTerms{Assignee: "ada"}), holders()
	check(w.step(api.TakeTask, ada, id))
	w.clock.Advance(time.Minute)

	w.refused(errOf(w.handOver(ada, id, "bob", "db", "other.go")), api.CodeConflict, `no claim that lies within "other.go"`)
	w.refused(errOf(w.handOver(ada, id, "eve", "db")), api.CodeConflict, "eve may not use repo")
	w.refused(errOf(w.handOver(bob, id, "eve")), api.CodeConflict, "you do not have it")
	hold := must(do(w, api.PlaceHold, w.op, api.HoldRequest{Resource: "repo", Reason: "r"}))
	w.refused(errOf(w.handOver(ada, id, "bob", "db")), api.CodeHeld)
	must(do(w, api.LiftHold, w.op, api.LiftRequest{ID: hold.ID}))
	equal(t, w.stands(id)+" "+holders(), "taken by ada "+before)

	w.inbox(bob)
	got := must(w.handOver(ada, id, "bob", "./db/", ""))
	equal(t, fmt.Sprint(got.Taker, " ", got.Assignee, " ", got.NoteBy, ": ", got.Note), "bob bob ada: Half done.")
	equal(t, holders(), "bob:db/a.go bob:db/b.go ada:main.go ")
	equal(t, w.inbox(bob), "task:hand_over")
	must(do(w, api.Gate, bob, api.GateRequest{Resource: "repo", Path: "db/a.go"}))
	w.refused(errOf(do(w, api.Claim, ada, api.ClaimRequest{Resource: "repo", Paths: []string{"db/a.go"}})), api.CodeLeased)
	w.refused(w.step(api.FinishTask, ada, id), api.CodeConflict, "taken by bob")
	check(w.step(api.FinishTask, bob, id))
}

func TestAReadyTaskWakesFewOfThoseWhoWait(t *testing.T) {
	t.Parallel()
	const waiters = 60
	w := newWorld(t, unlimited)
	w.taken(w.op)
	_, agents := w.fleet(waiters)
	got := make(chan int64, waiters)
	for _, a := range agents {
		waiting(w, func() (api.None, error) {
			next, err := do(w, api.TakeNextTask, a, api.NextTaskRequest{Wait: aWhile})
			if next.Task != nil {
				got <- next.Task.ID
			}
			return api.None{}, err
		})
	}
	w.work.Take()
	for range 5 {
		equal(t, w.file(w.op, api.TaskTerms{}), <-got)
	}
	// A look is three statements. Waking all would take 5 × 60 × 3.
	if looked := w.work.Take().Readers.Statements; looked > waiters*3 {
		t.Errorf("five tasks cost the waiters %d statements", looked)
	}
	// One wake is enough for many tasks, since each who takes one wakes the next.
	left := map[int64]bool{}
	for _, id := range w.fileMany(waiters-5, func(int) api.TaskTerms { return api.TaskTerms{} }) {
		left[id] = true
	}
	for range waiters - 5 {
		delete(left, <-got)
	}
	equal(t, len(left), 0)
}

func TestAWaitForATaskEndsEmpty(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	wait := waiting(w, func() (api.NextTask, error) { return do(w, api.TakeNextTask, ada, api.NextTaskRequest{Wait: aWhile}) })
	w.file(w.op, api.TaskTerms{Assignee: "operator"})
	w.Drain()
	equal(t, <-wait, result[api.NextTask]{})
}

func TestARetriedNextGivesTheSameTaskOnlyWhileItIsHeld(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := engine.Call{Token: w.agent("ada").Token, Key: "once"}
	id := w.file(w.op, api.TaskTerms{})
	equal(t, inOrder(w.next(ada), w.next(ada)), inOrder(id, id))
	check(w.step(api.ReleaseTask, w.op, id))
	w.refused(errOf(do(w, api.TakeNextTask, ada, api.NextTaskRequest{})), api.CodeConflict, "you do not have it")
}

func TestModerationReachesTasks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	must(do(w, api.CreateFilter, w.op, api.FilterRequest{Pattern: "zebra", Effect: api.FilterHide, Reason: "r"}))
	hidden, locked := w.file(ada, api.TaskTerms{Title: "A zebra", Branch: "stripes"}), w.file(ada, api.TaskTerms{})
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActLock, Post: locked, Reason: "r"}))
	shown := must(do(w, api.GetTask, bob, api.ByID{ID: hidden}))
	equal(t, shown.Title+shown.Branch, "")
	equal(t, w.next(bob), 0)
	w.refused(w.step(api.TakeTask, bob, hidden), api.CodeLocked)
	w.refused(w.step(api.TakeTask, bob, locked), api.CodeLocked)
	w.refused(errOf(w.tryFile(ada, api.TaskTerms{Branch: "zebra"})), api.CodeFiltered)
	w.refused(errOf(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Kind: api.PostTask, Body: "b"})), api.CodeInvalid)

	id := w.taken(bob)
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActSilence, Name: "bob", Reason: "r"}))
	w.refused(errOf(w.handOver(bob, id, "ada")), api.CodeSilenced)
	done := must(do(w, api.FinishTask, bob, api.TaskStepRequest{ID: id, Body: "Psst."}))
	equal(t, string(done.State)+" "+done.Note, "done (words withheld)")
}

func TestRetentionKeepsUnfinishedTasksAndAWipeErasesAll(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.run("eval").join("a")
	words := api.TaskTerms{Title: "quokka", Body: "quokka", Branch: "quokka"}
	done, open := w.file(ada, words), w.file(ada, words)
	equal(t, w.next(ada), done)
	must(do(w, api.FinishTask, ada, api.TaskStepRequest{ID: done, Body: "quokka"}))
	must(do(w, api.UpdateSpace, w.op, api.SpaceRequest{Name: "eval", Retain: span(time.Hour)}))
	w.clock.Advance(2 * time.Hour)
	check(w.Tick(ctx))
	equal(t, w.tasks(ada, api.ListTasksRequest{All: true}), inOrder(open))
	equal(t, strings.Count(fmt.Sprint(w.task(done)), "quokka"), 0)
	equal(t, strings.Count(fmt.Sprint(w.task(open)), "quokka"), 3)

	must(do(w, api.TakeTask, ada, api.TaskStepRequest{ID: open, Body: "quokka"}))
	must(do(w, api.CloseSpace, w.op, api.EndSpaceRequest{Name: "eval", Reason: "r"}))
	must(do(w, api.WipeSpace, w.op, api.EndSpaceRequest{Name: "eval", Reason: "r"}))
	check(w.Tick(ctx))
	equal(t, w.tasks(w.op, api.ListTasksRequest{All: true}), "[]")
	equal(t, strings.Count(fmt.Sprint(w.task(open)), "quokka"), 0)
	w.verify()
}
