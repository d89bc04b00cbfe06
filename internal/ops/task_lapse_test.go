package ops_test

import (
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/ops/oversight"
)

func TestATakeLapsesWithSilence(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	id := w.file(w.op, api.TaskTerms{})
	must(do(w, api.TakeTask, ada, api.TaskStepRequest{ID: id, Branch: "fix", Body: "Started."}))
	for range 6 {
		w.clock.Advance(20 * time.Minute)
		must(do(w, api.Whoami, ada, api.None{}))
		check(w.Tick(ctx))
	}
	w.clock.Advance(30*time.Minute - time.Second)
	equal(t, w.next(bob), 0)

	// No timed work has run since.
	w.clock.Advance(time.Second)
	equal(t, w.stands(id), "ready")
	equal(t, w.tasks(bob, api.ListTasksRequest{State: api.TaskReady})+w.tasks(bob, api.ListTasksRequest{Taker: "ada"}), inOrder(id)+"[]")
	equal(t, must(do(w, api.GetStatus, bob, api.None{})).ReadyTasks, 1)
	w.refused(w.step(api.FinishTask, ada, id), api.CodeConflict, "A take lapses")
	equal(t, w.next(bob), id)
	w.refused(w.step(api.FinishTask, ada, id), api.CodeConflict, "taken by bob")
	equal(t, w.kinds(id)+" "+w.task(id).Branch+" "+w.task(id).Note, "task take notice take fix Started.")
	told := must(do(w, api.GetInbox, ada, api.InboxRequest{})).Items[0]
	w.contains(string(told.Kind)+": "+told.Post.Notice+" "+told.Post.Now, "task: ada no longer has it", "is now taken by bob")
}

func TestWhoeverIsStoppedLosesItsTasks(t *testing.T) {
	stop := func(route api.Route[api.StandingRequest, api.Principal], name string) func(*world) {
		return func(w *world) { must(do(w, route, w.op, api.StandingRequest{Name: name, Reason: "r"})) }
	}
	for name, end := range map[string]func(*world){
		"suspended":            stop(api.Suspend, "kid"),
		"its parent suspended": stop(api.Suspend, "lead"),
		"retired":              stop(api.Retire, "kid"),
		"without its scope": func(w *world) {
			must(do(w, api.ChangeGrants, w.op, api.GrantRequest{Name: "kid", Remove: []string{"post:general"}}))
			check(w.Tick(ctx))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			kid, bob := w.spawn(w.agent("lead", "spawn"), "kid"), w.agent("bob")
			id := w.taken(kid)
			wait := waiting(w, func() (api.NextTask, error) { return do(w, api.TakeNextTask, bob, api.NextTaskRequest{Wait: aWhile}) })
			end(w)
			got := <-wait
			equal(t, must(got.value, got.err).Task.ID, id)
		})
	}
}

func TestARetiredAgentKeepsNothingHoweverMuchItHad(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada, bob := w.agent("ada"), w.agent("bob")
	ids := w.fileMany(60, func(int) api.TaskTerms { return api.TaskTerms{Assignee: "ada"} })
	for range 20 {
		w.next(ada)
	}
	bare(w, api.Retire, w.op, api.StandingRequest{Name: "ada", Reason: "r"})
	equal(t, w.stands(ids[0]), "ready, assigned to ada")
	check(w.FollowUp(ctx))
	equal(t, must(do(w, api.GetStatus, bob, api.None{})).ReadyTasks, 60)
}

func TestClosingASpaceEndsItsTakes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.run("eval").join("a")
	members, persons := w.file(ada, api.TaskTerms{Assignee: "agent-a"}), w.file(ada, api.TaskTerms{})
	check(w.step(api.TakeTask, ada, members))
	check(w.step(api.TakeTask, w.op, persons))
	must(do(w, api.CloseSpace, w.op, api.EndSpaceRequest{Name: "eval", Reason: "r"}))
	equal(t, w.task(members).Taker+w.task(persons).Taker, "")
	equal(t, w.kinds(persons), "task take notice")
	w.refused(w.step(api.TakeTask, w.op, persons), api.CodeArchived)
	equal(t, w.next(w.op), 0)
}

func TestFrozenAgentsCanOnlyGiveTasksBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	id := w.taken(ada)
	wait := waiting(w, func() (api.NextTask, error) { return do(w, api.TakeNextTask, ada, api.NextTaskRequest{Wait: aWhile}) })
	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "r"}))
	w.refused(w.step(api.FinishTask, ada, id), api.CodeFrozen)
	w.refused(errOf(w.handOver(ada, id, "operator")), api.CodeFrozen)
	check(w.step(api.ReleaseTask, ada, id))
	w.refused((<-wait).err, api.CodeFrozen)
	equal(t, w.stands(id), "ready")
}

func TestARestoreEndsEveryTake(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	id := w.taken(ada)
	w.clock.Advance(time.Minute)
	must(oversight.AfterRestore(ctx, w.Engine))
	must(do(w, api.EndFreeze, w.op, api.UnfreezeRequest{}))
	w.refused(w.step(api.FinishTask, ada, id), api.CodeConflict, "you do not have it")
	equal(t, strings.Contains(w.inbox(ada), "task:notice"), true)

	// Ids are now near their largest, and must still sort.
	newer := w.file(w.op, api.TaskTerms{Priority: 1})
	equal(t, w.tasks(ada, api.ListTasksRequest{}), inOrder(newer, id))
}
