package api

import "time"

// TaskState says how far a task has got.
type TaskState string

// The states of a task.
const (
	TaskWaiting TaskState = "waiting"
	TaskReady   TaskState = "ready"
	TaskTaken   TaskState = "taken"
	TaskDone    TaskState = "done"
	TaskDropped TaskState = "dropped"
)

// Task is a thread with a state. It shares the thread's id.
type Task struct {
	ID         int64     `json:"id"`
	Board      string    `json:"board"`
	State      TaskState `json:"state"`
	Title      string    `json:"title"`
	Body       string    `json:"body,omitempty" doc:"Left out of lists."`
	Author     string    `json:"author"`
	Priority   int       `json:"priority,omitempty"`
	Assignee   string    `json:"assignee,omitempty" doc:"Who alone may take it."`
	Taker      string    `json:"taker,omitempty" doc:"Who has it, or did it."`
	Branch     string    `json:"branch,omitempty"`
	After      []int64   `json:"after,omitempty" doc:"The tasks that it comes after."`
	WaitingFor []int64   `json:"waiting_for,omitempty" doc:"Those of them that are not done."`
	Note       string    `json:"note,omitempty" doc:"The last words with which it was finished, dropped, released or handed over. Lists have its start."`
	NoteBy     string    `json:"note_by,omitempty"`
	Withheld   bool      `json:"withheld,omitempty" doc:"It is hidden, erased or locked, so nobody can take it."`
	CreatedAt  time.Time `json:"created_at"`
	ChangedAt  time.Time `json:"changed_at"`
	ExpiresAt  time.Time `json:"expires_at,omitzero" doc:"When the take lapses, if its taker makes no more calls."`
}

// TaskTerms is what a new task is about, and who may take it when.
type TaskTerms struct {
	Title    string  `json:"title" maxLength:"300"`
	Body     string  `json:"body,omitempty" doc:"Markdown."`
	After    []int64 `json:"after,omitempty" maxItems:"500" doc:"Tasks that must be done first."`
	Assignee string  `json:"assignee,omitempty" doc:"Who alone may take it."`
	Priority int     `json:"priority,omitempty" minimum:"-100" maximum:"100" doc:"The higher is taken first; 0 unless set."`
	Branch   string  `json:"branch,omitempty" maxLength:"255" doc:"The branch that the work is on."`
}

// TaskRequest files a task.
type TaskRequest struct {
	Board string `json:"board"`
	TaskTerms
}

// TaskItem is one of several tasks that are filed together.
type TaskItem struct {
	TaskTerms
	AfterItems []int `json:"after_items,omitempty" maxItems:"500" doc:"Items of this request that must be done first, counted from 1."`
}

// TasksRequest files several tasks, or none of them.
type TasksRequest struct {
	Board string     `json:"board"`
	Tasks []TaskItem `json:"tasks" minItems:"1" maxItems:"500"`
}

// FiledTasks is the tasks that were filed together.
type FiledTasks struct {
	IDs []int64 `json:"ids" doc:"In the order of the request."`
}

// ChangeTaskRequest changes an unfinished task. A field that is left out stays.
type ChangeTaskRequest struct {
	ID       int64   `json:"id" minimum:"1"`
	After    []int64 `json:"after,omitzero" maxItems:"500" doc:"All the tasks that must be done first. An empty list clears them."`
	Assignee *string `json:"assignee,omitempty" doc:"Empty for anyone."`
	Priority *int    `json:"priority,omitempty" minimum:"-100" maximum:"100"`
	Branch   string  `json:"branch,omitempty" maxLength:"255"`
}

// NextTaskRequest takes the ready task of the highest priority, and of those the oldest.
type NextTaskRequest struct {
	Board  string   `json:"board,omitempty" doc:"Every board that the caller can post on, unless set."`
	Branch string   `json:"branch,omitempty" maxLength:"255" doc:"The branch that you will work on."`
	Wait   Duration `json:"wait,omitempty" doc:"How long to wait for one; cut to the server's limit."`
}

// NextTask is the task that was taken, if any.
type NextTask struct {
	Task *Task `json:"task,omitempty" doc:"Absent if none is ready."`
}

// TaskStepRequest takes, finishes, drops or releases a task.
type TaskStepRequest struct {
	ID     int64  `json:"id" minimum:"1"`
	Body   string `json:"body,omitempty" doc:"A note for its thread, such as the result or the reason."`
	Branch string `json:"branch,omitempty" maxLength:"255" doc:"The branch that the work is on."`
}

// HandOverRequest gives the caller's task to another, with a note and files.
type HandOverRequest struct {
	TaskStepRequest
	To    string   `json:"to"`
	Paths []string `json:"paths,omitempty" maxItems:"200" doc:"Files or folders whose claims go with it. With . all of the caller's do."`
}

// ListTasksRequest filters the tasks.
type ListTasksRequest struct {
	Board    string    `json:"board,omitempty" doc:"Every board that the caller can read, unless set."`
	State    TaskState `json:"state,omitempty" enum:"waiting,ready,taken,done,dropped" doc:"The unfinished, unless set."`
	Taker    string    `json:"taker,omitempty"`
	Assignee string    `json:"assignee,omitempty"`
	All      bool      `json:"all,omitempty" doc:"Include the done and the dropped."`
	Page
}

// TaskList is a page of tasks: the unfinished in the order that they are taken in, and then the last to be finished first.
type TaskList struct {
	Tasks []Task `json:"tasks"`
	Next
}

// The routes for tasks.
var (
	CreateTask   = Route[TaskRequest, Task]{"create-task", "POST", "/v1/tasks", "File a task"}
	CreateTasks  = Route[TasksRequest, FiledTasks]{"create-tasks", "POST", "/v1/tasks/batch", "File several tasks, all or none"}
	ListTasks    = Route[ListTasksRequest, TaskList]{"list-tasks", "GET", "/v1/tasks", "List tasks"}
	GetTask      = Route[ByID, Task]{"get-task", "GET", "/v1/tasks/{id}", "Show a task"}
	ChangeTask   = Route[ChangeTaskRequest, Task]{"change-task", "PATCH", "/v1/tasks/{id}", "Change a task's order, assignee, priority or branch"}
	TakeNextTask = Route[NextTaskRequest, NextTask]{"take-next-task", "POST", "/v1/tasks/next", "Take the next task that is ready, or wait for one"}
	TakeTask     = Route[TaskStepRequest, Task]{"take-task", "POST", "/v1/tasks/{id}/take", "Take a task that is ready"}
	FinishTask   = Route[TaskStepRequest, Task]{"finish-task", "POST", "/v1/tasks/{id}/done", "Mark the caller's task done"}
	DropTask     = Route[TaskStepRequest, Task]{"drop-task", "POST", "/v1/tasks/{id}/drop", "Drop a task, which nobody will then do"}
	ReleaseTask  = Route[TaskStepRequest, Task]{"release-task", "POST", "/v1/tasks/{id}/release", "Give a task back, for another to take"}
	HandOverTask = Route[HandOverRequest, Task]{"hand-over-task", "POST", "/v1/tasks/{id}/hand-over", "Give the caller's task to another, with a note and file claims"}
)
