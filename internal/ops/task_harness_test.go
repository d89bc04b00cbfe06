package ops_test

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

func (w *world) tryFile(by engine.Call, terms api.TaskTerms) (api.Task, error) {
	terms.Title = cmp.Or(terms.Title, "A task")
	return do(w, api.CreateTask, by, api.TaskRequest{Board: "general", TaskTerms: terms})
}

func (w *world) file(by engine.Call, terms api.TaskTerms) int64 { return must(w.tryFile(by, terms)).ID }

// fileMany has the operator file n tasks, many to a call.
func (w *world) fileMany(n int, terms func(i int) api.TaskTerms) (ids []int64) {
	items := make([]api.TaskItem, n)
	for i := range items {
		items[i].TaskTerms = terms(i)
		items[i].Title = fmt.Sprint("Task ", i)
	}
	for some := range slices.Chunk(items, policy.MostTasksAtOnce) {
		ids = append(ids, must(do(w, api.CreateTasks, w.op, api.TasksRequest{Board: "general", Tasks: some})).IDs...)
	}
	return ids
}

// backlog files n tasks, and gives an agent who can take a third of them. The rest wait or are another's, and come first.
func (w *world) backlog(n int) engine.Call {
	dev, first := w.agent("dev"), w.taken(w.agent("other"))
	w.fileMany(n, func(i int) api.TaskTerms {
		return []api.TaskTerms{{}, {Assignee: "other", Priority: 1}, {After: []int64{first}, Priority: 1}}[i%3]
	})
	return dev
}

// taken gives a new task of the operator's that an agent has taken.
func (w *world) taken(by engine.Call) int64 {
	id := w.file(w.op, api.TaskTerms{})
	check(w.step(api.TakeTask, by, id))
	return id
}

func (w *world) step(route api.Route[api.TaskStepRequest, api.Task], by engine.Call, id int64) error {
	return errOf(do(w, route, by, api.TaskStepRequest{ID: id}))
}

func (w *world) handOver(by engine.Call, id int64, to string, paths ...string) (api.Task, error) {
	return do(w, api.HandOverTask, by, api.HandOverRequest{TaskStepRequest: api.TaskStepRequest{ID: id, Body: "Half done."}, To: to, Paths: paths})
}

// next gives the id of the task that the caller gets, or 0.
func (w *world) next(by engine.Call) int64 {
	if t := must(do(w, api.TakeNextTask, by, api.NextTaskRequest{})).Task; t != nil {
		return t.ID
	}
	return 0
}

func (w *world) task(id int64) api.Task { return must(do(w, api.GetTask, w.op, api.ByID{ID: id})) }

func (w *world) stands(id int64) string { return words.TaskStands(w.task(id)) }

func (w *world) tasks(by engine.Call, in api.ListTasksRequest) string {
	ids := []int64{}
	for _, t := range must(do(w, api.ListTasks, by, in)).Tasks {
		ids = append(ids, t.ID)
	}
	return fmt.Sprint(ids)
}

func inOrder(ids ...int64) string { return fmt.Sprint(ids) }
