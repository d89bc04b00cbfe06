package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/cli/checklist"
	"example.org/commons/internal/text/words"
)

func taskImport() *cobra.Command {
	var in api.TasksRequest
	var list checklist.Checklist
	cmd := command("import FILE", "File a Markdown checklist as tasks, all or none", "commons task import plan.md", "commons task import plan.md --board build")
	cmd.Long = cmd.Short + `.

  - [ ] Add the column (priority: 2)
    Indented lines are its details.
  - [ ] Fill it (after: Add the column; assignee: ada; branch: fill)

after takes titles, item numbers, or #ID for a task that is filed already. An item
also comes after those nested under it. Ticked items are left out. FILE may be - for
standard input.`
	cmd.Flags().StringVar(&in.Board, "board", "general", boardUsage)
	key := cmd.Flags().String("idempotency-key", "", "repeating the command with this `KEY` changes nothing more")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		filed, err := client.Call(cmd.Context(), c, api.CreateTasks, in, client.WithIdempotencyKey(*key))
		if problem, ok := errors.AsType[*api.Error](err); ok && list.LineOf(problem.Field) != 0 {
			problem.Detail = fmt.Sprintf("line %d: %s", list.LineOf(problem.Field), problem.Detail)
		}
		if err != nil {
			return err
		}
		return display(cmd, filed, func(s *screen, filed api.FiledTasks) { showFiled(s, list, filed.IDs) })
	}, func(cmd *cobra.Command, args []string) error {
		text, err := readText(cmd, args[0])
		if err != nil {
			return err
		}
		if list, err = checklist.Read(text); err != nil {
			return fault.Within(api.Errorf(api.CodeInvalid, "%v", err), "no task was filed")
		}
		in.Tasks = list.Tasks
		return nil
	})
}

// showFiled shows how each line was read.
func showFiled(s *screen, list checklist.Checklist, ids []int64) {
	rows := [][]string{{"TASK", "AFTER", "ASSIGNEE", "PRIORITY", "BRANCH", "TITLE"}}
	for i, t := range list.Tasks {
		var after []string
		for _, earlier := range t.After {
			after = append(after, id(earlier))
		}
		for _, n := range t.AfterItems {
			after = append(after, id(ids[n-1]))
		}
		rows = append(rows, []string{id(ids[i]), words.List(after, "and"), t.Assignee, onlyIf(t.Priority != 0, strconv.Itoa(t.Priority)), brief(t.Branch), brief(t.Title)})
	}
	s.align(rows)
	s.notef("Filed %s%s.", words.Count(len(ids), "task"), onlyIf(list.Ticked > 0, ", and left out "+words.Count(list.Ticked, "ticked item")))
}
