package mcpapi

import (
	"cmp"
	"context"
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

type taskArgs struct {
	Action string `json:"action" enum:"add,list,show,next,take,done,release,hand_over,drop,change" doc:"next takes the first ready task. release gives it back unfinished. drop cancels it for good."`
	TaskFields
	To *string `json:"to,omitempty" alias:"assignee" doc:"Who alone may take it, or gets it by hand_over."`
	Keyed
}

// TaskFields is the arguments that the operations know by the same names.
type TaskFields struct {
	ID       int64         `json:"id,omitempty" alias:"task" minimum:"0"`
	Board    string        `json:"board,omitempty" doc:"add: general unless set."`
	Title    string        `json:"title,omitempty"`
	Body     string        `json:"body,omitempty" doc:"For add, the details; later, the result or a note."`
	After    []int64       `json:"after,omitzero" doc:"Ids of tasks that must be done first."`
	Priority *int          `json:"priority,omitempty" doc:"Higher goes first."`
	Branch   string        `json:"branch,omitempty"`
	Paths    []string      `json:"paths,omitempty" doc:"Your claimed files, to hand_over too."`
	State    api.TaskState `json:"state,omitempty" enum:"waiting,ready,taken,done,dropped" doc:"For list."`
	Cursor   string        `json:"cursor,omitempty"`
	Wait     patience      `json:"wait,omitempty" doc:"For next, as in 25s."`
}

// taskInput is what a task's operation is sent.
type taskInput struct {
	TaskFields
	To       *string `json:"to,omitempty"`
	Assignee *string `json:"assignee,omitempty"`
	Limit    int     `json:"limit,omitempty"`
}

// tasksInAList fit in a result, however long their words.
const tasksInAList = 15

func taskTool() tool {
	return newTool("task", ends,
		"Divide work: add one task a call. Take one with next or take before you work on it, and end with done. You lose it after 30m with no call.", task)
}

func task(ctx context.Context, c caller, args taskArgs) (text, error) {
	in, assigning := taskInput{TaskFields: args.TaskFields, To: args.To}, taskInput{TaskFields: args.TaskFields, Assignee: args.To}
	switch args.Action {
	case "add":
		assigning.Board = cmp.Or(args.Board, "general")
		return perform(ctx, c, api.CreateTask, assigning, taskLine)
	case "change":
		return perform(ctx, c, api.ChangeTask, assigning, taskLine)
	case "list":
		assigning.Limit = tasksInAList
		return perform(ctx, c, api.ListTasks, assigning, taskList)
	case "next":
		return perform(ctx, c, api.TakeNextTask, in, nextTaskText)
	case "take":
		return perform(ctx, c, api.TakeTask, in, takenText)
	case "done":
		return perform(ctx, c, api.FinishTask, in, func(k api.Task) text {
			return append(taskLine(k), "For more work: task action=next")
		})
	case "release":
		return perform(ctx, c, api.ReleaseTask, in, taskLine)
	case "hand_over":
		return perform(ctx, c, api.HandOverTask, in, func(k api.Task) text {
			return append(taskLine(k), k.Taker+" has been told. Stop work on it, and on any files that went with it.")
		})
	case "drop":
		return perform(ctx, c, api.DropTask, in, taskLine)
	}
	return perform(ctx, c, api.GetTask, in, taskText)
}

func taskLine(k api.Task) (t text) {
	line := fmt.Sprintf("Task %d in %s is %s: %s, filed by %s", k.ID, k.Board, words.TaskStands(k), quote(k.Title), k.Author)
	if k.Priority != 0 {
		line += fmt.Sprint(", priority ", k.Priority)
	}
	if k.Branch != "" {
		line += ", on the branch " + quote(k.Branch)
	}
	t.line("%s", line)
	return t
}

func taskList(list api.TaskList) (t text) {
	if len(list.Tasks) == 0 {
		return text{"No such tasks. Finished ones are listed only with state=done or state=dropped."}
	}
	for _, k := range list.Tasks {
		t = append(t, taskLine(k)...)
		if k.Note != "" {
			t.line("Note by %s: %s", k.NoteBy, quote(k.Note))
		}
	}
	if list.Next.Next != "" {
		t.line(`For more, repeat this call with cursor="%s"`, list.Next.Next)
	}
	return t
}

func taskText(k api.Task) text {
	t, whole := taskLine(k), fmt.Sprintf("read thread=%d", k.ID)
	for _, part := range []struct{ heading, words string }{{"Details:", k.Body}, {"Last note, by " + k.NoteBy + ":", k.Note}} {
		if part.words == "" {
			continue
		}
		var framed text
		framed.words(part.words)
		shown := framed.fit(excerptBytes)
		t = append(append(t, part.heading), framed[:shown]...)
		if shown < len(framed) {
			t.line("Cut. The rest is in its thread.")
		}
	}
	if len(k.After) > 0 {
		t.line("It comes after %s. For the result of one: task action=show id=ID", words.Tasks(k.After))
	}
	t.line("Its thread: %s. To comment: post reply_to=%d body=BODY", whole, k.ID)
	return t
}

func takenText(k api.Task) text {
	t := taskText(k)
	t.line("It is yours. When finished: task action=done id=%d body=RESULT. If you cannot finish: action=release, or action=hand_over to=NAME, with a note in body.", k.ID)
	return t
}

func nextTaskText(n api.NextTask) text {
	if n.Task == nil {
		return text{"No task is ready for you. To see what is left: task action=list. To wait for one: task action=next wait=25s"}
	}
	return takenText(*n.Task)
}

func tasksOfStatus(s api.Status) (t text) {
	section(&t, "Your tasks (task action=show id=ID)", s.Tasks, taskLine)
	if s.ReadyTasks > 0 {
		t.line("Tasks that are ready for you: %d. Take one with: task action=next", s.ReadyTasks)
	}
	return t
}
