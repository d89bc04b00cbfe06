package cli

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/worktree"
	"example.org/commons/internal/text/words"
)

func taskCommand() *cobra.Command {
	return noun("task", "List, file, take, finish and hand over tasks",
		taskList(), taskCreate(), taskNext(), taskImport(), taskShow(),
		taskStep(api.TakeTask, "take", "Take a task that is ready", "412 --branch add-column"),
		taskStep(api.FinishTask, "done", "Say that your task is done, and with what result", `412 "Merged as 3f2a1c9"`),
		taskStep(api.ReleaseTask, "release", "Give a task back, for another to take", `412 "It needs the staging database"`),
		taskHandOver(),
		taskStep(api.DropTask, "drop", "Drop a task, which nobody will then do", `412 "No longer needed"`),
		taskUpdate())
}

func taskList() *cobra.Command {
	var in api.ListTasksRequest
	cmd := command("list", "List the unfinished tasks, in the order that they are taken in", "commons task list", "commons task list --state done --taker ada")
	cmd.Flags().StringVar(&in.Board, "board", "", "only those on the board of this `NAME`")
	oneOf(api.TaskWaiting, api.TaskReady, api.TaskTaken, api.TaskDone, api.TaskDropped).flag(cmd, &in.State, "state", "only those in this state")
	cmd.Flags().StringVar(&in.Taker, "taker", "", "only those that the principal of this `NAME` has, or did")
	cmd.Flags().StringVar(&in.Assignee, "assignee", "", "only those that are assigned to this `NAME`")
	cmd.Flags().BoolVar(&in.All, "all", false, "include the done and the dropped")
	return paged(cmd, api.ListTasks, &in, &in.Page, func(l *api.TaskList) (*[]api.Task, *api.Next) { return &l.Tasks, &l.Next }).
		shownBy(cmd, func(s *screen, l api.TaskList) { taskTable(s, l.Tasks) })
}

const (
	boardUsage    = "the board's `NAME`"
	branchUsage   = "the `BRANCH` that the work is on"
	priorityUsage = "from -100 to 100; the higher is taken first"
)

func taskCreate() *cobra.Command {
	var in api.TaskRequest
	cmd := command("create TITLE [BODY]", "File a task",
		`commons task create "Add the column"`, `commons task create "Fill the column" "In batches of 1,000." --after 412 --assignee ada`)
	cmd.Aliases = []string{"add"}
	cmd.Flags().StringVar(&in.Board, "board", "general", boardUsage)
	afterFlag(cmd, &in.After, "the tasks that must be done first")
	cmd.Flags().StringVar(&in.Assignee, "assignee", "", "the `NAME` of who alone may take it")
	aNumber.flag(cmd, &in.Priority, "priority", priorityUsage)
	cmd.Flags().StringVar(&in.Branch, "branch", "", branchUsage)
	return calls(cmd, api.CreateTask, &in, showTaskLine, nameArg(&in.Title), optionalBody(cmd, &in.Body))
}

// afterFlag takes ids, repeated or parted by commas. Given but empty, it makes an empty list rather than none.
func afterFlag(cmd *cobra.Command, into *[]int64, usage string) {
	cmd.Flags().Var(value{"IDS", func(text string) error {
		*into = append([]int64{}, *into...)
		for _, word := range names(text) {
			id, err := parseID(word)
			if err != nil {
				return err
			}
			*into = append(*into, id)
		}
		return nil
	}}, "after", usage)
}

// optionalBody is bodyArg for a body that may be left out.
func optionalBody(cmd *cobra.Command, into *string) filler {
	read := bodyArg(cmd, into)
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 && !cmd.Flags().Changed("file") {
			return nil
		}
		return read(cmd, args)
	}
}

func taskNext() *cobra.Command {
	var in api.NextTaskRequest
	cmd := command("next", "Take the next task that is ready; exit 1 if there is none", "commons task next", "commons task next --board build --wait 10m")
	cmd.Flags().StringVar(&in.Board, "board", "", "only from the board of this `NAME`")
	cmd.Flags().StringVar(&in.Branch, "branch", "", branchUsage)
	aDuration.flag(cmd, &in.Wait, "wait", "wait this long for one")
	key := cmd.Flags().String("idempotency-key", "", "repeating the command with this `KEY` changes nothing more")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		for deadline := time.Now().Add(in.Wait.Std()); ; {
			next, err := client.Call(cmd.Context(), c, api.TakeNextTask, in, client.WithIdempotencyKey(*key))
			if err != nil {
				return err
			}
			if next.Task != nil {
				return display(cmd, next, func(s *screen, next api.NextTask) { showTask(s, *next.Task) })
			}
			if in.Wait = api.Duration(time.Until(deadline)); in.Wait > 0 {
				continue
			}
			if err := display(cmd, next, func(*screen, api.NextTask) {}); err != nil {
				return err
			}
			return Failed(errors.New("no task is ready for you; see what is left with: commons task list"))
		}
	})
}

func taskShow() *cobra.Command {
	var in api.ByID
	return calls(command("show ID", "Show a task", "commons task show 412"), api.GetTask, &in, showTask, idArg(&in.ID))
}

func taskStep(route api.Route[api.TaskStepRequest, api.Task], verb, short, example string) *cobra.Command {
	var in api.TaskStepRequest
	cmd := command(verb+" ID [BODY]", short, "commons task "+verb+" "+example)
	cmd.Flags().StringVar(&in.Branch, "branch", "", branchUsage)
	show := showTaskLine
	if route == api.TakeTask {
		show = showTask
	}
	return calls(cmd, route, &in, show, idArg(&in.ID), optionalBody(cmd, &in.Body))
}

func taskHandOver() *cobra.Command {
	var in api.HandOverRequest
	cmd := command("hand-over ID [BODY]", "Give your task to another, with a note and your claims on files",
		`commons task hand-over 412 "The tests are still to do" --to bob --path store/db.go`)
	cmd.Flags().StringVar(&in.To, "to", "", "the `NAME` of who gets it")
	cmd.Flags().StringArrayVar(&in.Paths, "path", nil, "your claims on this file or folder go with it; repeat for more")
	cmd.Flags().StringVar(&in.Branch, "branch", "", branchUsage)
	return calls(cmd, api.HandOverTask, &in, showTaskLine, idArg(&in.ID), needs("to"), optionalBody(cmd, &in.Body), func(*cobra.Command, []string) error {
		if tree, err := worktree.Find("."); err == nil {
			for i, path := range in.Paths {
				in.Paths[i] = pathInTree(tree, path)
			}
		}
		return nil
	})
}

func taskUpdate() *cobra.Command {
	var in api.ChangeTaskRequest
	cmd := command("update ID", "Change a task's order, assignee, priority or branch", "commons task update 412 --priority 5", `commons task update 412 --after "" --assignee ""`)
	afterFlag(cmd, &in.After, "all the tasks that must be done first; empty for none")
	aText.optional(cmd, &in.Assignee, "assignee", "who alone may take it; empty for anyone")
	aNumber.optional(cmd, &in.Priority, "priority", priorityUsage)
	cmd.Flags().StringVar(&in.Branch, "branch", "", branchUsage)
	return calls(cmd, api.ChangeTask, &in, showTaskLine, idArg(&in.ID))
}

func showTaskLine(s *screen, t api.Task) { s.linef("Task %d is %s.", t.ID, words.TaskStands(t)) }

func showTask(s *screen, t api.Task) {
	showTaskLine(s, t)
	s.fields("Board", t.Board, "Filed by", t.Author, "Priority", onlyIf(t.Priority != 0, strconv.Itoa(t.Priority)),
		"After", onlyIf(t.After != nil, words.Tasks(t.After)), "Branch", t.Branch, "Thread", "commons thread show "+id(t.ID))
	s.quote(strings.TrimSpace(t.Title + "\n\n" + t.Body))
	if t.Note != "" {
		s.linef("Note by %s:", t.NoteBy)
		s.quote(t.Note)
	}
}

func taskTable(s *screen, tasks []api.Task) {
	table(s, "tasks", "TASK BOARD STATE WHO PRIORITY WAITS-FOR BRANCH TITLE", tasks, func(t api.Task) []string {
		var waitsFor []string
		for _, earlier := range t.WaitingFor {
			waitsFor = append(waitsFor, id(earlier))
		}
		return []string{
			id(t.ID), t.Board, string(t.State) + onlyIf(t.Withheld, ", withheld"), cmp.Or(t.Taker, onlyIf(t.Assignee != "", "for "+t.Assignee)),
			onlyIf(t.Priority != 0, strconv.Itoa(t.Priority)), words.List(waitsFor, "and"), brief(t.Branch), brief(t.Title),
		}
	})
}

func showTasksOfStatus(s *screen, status api.Status) {
	part(s, "Your tasks", status.Tasks, taskTable)
	if status.ReadyTasks > 0 {
		s.heading("Ready for you: %s. Take one with: commons task next", words.Count(status.ReadyTasks, "task"))
	}
}
