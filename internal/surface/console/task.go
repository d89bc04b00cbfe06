package console

import (
	"cmp"
	"net/url"
	"slices"

	"example.org/commons/api"
)

// cardsInAColumn is how many tasks a column shows beside the others.
const cardsInAColumn = 20

type tasksPage struct {
	api.ListTasksRequest
	Boards   []api.Board
	Postable []string
	Columns  []taskColumn
}

type taskColumn struct {
	State api.TaskState
	Tasks []api.Task
	More  pager
	All   string // the page of the whole column, if this is not all of it
}

// tasks shows a column for each state or, given a state, all of that one.
func (s *console) tasks(v *visit) page {
	data := tasksPage{ListTasksRequest: asked[api.ListTasksRequest](v, "board", "state", "cursor")}
	data.Boards = must(v, api.ListBoards, api.ListRequest{Page: api.Page{Limit: 1000}}).Boards
	data.Postable = v.postable(data.Boards)
	if data.State != "" {
		list := must(v, api.ListTasks, data.ListTasksRequest)
		data.Columns = []taskColumn{{State: data.State, Tasks: list.Tasks, More: v.more(list.Next)}}
	} else {
		data.Columns = taskColumns(v, data.Board)
	}
	return page{Template: "tasks", Section: "tasks", Title: "Tasks", Data: data, Feed: url.Values{"board": {data.Board}}}
}

func taskColumns(v *visit, board string) (columns []taskColumn) {
	for _, state := range []api.TaskState{api.TaskWaiting, api.TaskReady, api.TaskTaken, api.TaskDone} {
		list := must(v, api.ListTasks, api.ListTasksRequest{Board: board, State: state, Page: api.Page{Limit: cardsInAColumn}})
		column := taskColumn{State: state, Tasks: list.Tasks}
		if list.Next.Next != "" {
			column.All = "/tasks?" + url.Values{"board": {board}, "state": {string(state)}}.Encode()
		}
		columns = append(columns, column)
	}
	return columns
}

// Empty reports whether no column has a task.
func (p tasksPage) Empty() bool {
	return !slices.ContainsFunc(p.Columns, func(c taskColumn) bool { return len(c.Tasks) > 0 })
}

type taskPage struct {
	api.Task
	Discussion discussion
}

// WaitsFor reports whether a task that this one comes after is not done.
func (p taskPage) WaitsFor(id int64) bool { return slices.Contains(p.WaitingFor, id) }

func (s *console) task(v *visit) page {
	in := asked[api.ThreadRequest](v, "id", "cursor")
	data := taskPage{Task: must(v, api.GetTask, api.ByID{ID: in.ID}), Discussion: s.discussion(v, in)}
	return page{Template: "task", Section: "tasks", Title: cmp.Or(data.Title, "Task"), Data: data, Feed: data.Discussion.feed()}
}

// Terms gives what the form that changes it shows.
func (p taskPage) Terms() api.TaskTerms {
	return api.TaskTerms{After: p.After, Assignee: p.Assignee, Priority: p.Priority}
}

// changeTask takes a blank field to clear it, where other forms leave it as it was.
func changeTask(v *visit, in api.ChangeTaskRequest) answer {
	if v.r.PostForm.Has("assignee") && in.Assignee == nil {
		in.Assignee = new("")
	}
	if v.r.PostForm.Has("after") && in.After == nil {
		in.After = []int64{}
	}
	v.unchanged("the task", taskPage{Task: must(v, api.GetTask, api.ByID{ID: in.ID})}.Terms())
	must(v, api.ChangeTask, in)
	return answer{}
}
