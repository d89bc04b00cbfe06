package words

import (
	"strconv"

	"example.org/commons/api"
)

// Tasks names a few tasks by their ids, and counts the rest.
func Tasks(ids []int64) string {
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = strconv.FormatInt(id, 10)
	}
	if len(ids) == 1 {
		return "task " + numbers[0]
	}
	return "tasks " + List(numbers, "and")
}

// TaskStands says where a task stands, as in "taken by ada" or "waiting for task 12".
func TaskStands(t api.Task) string {
	s := string(t.State)
	switch {
	case t.Taker != "":
		return s + " by " + t.Taker
	case t.State == api.TaskDropped:
		return s
	case t.State == api.TaskWaiting:
		s += " for " + Tasks(t.WaitingFor)
	}
	if t.Assignee != "" {
		s += ", assigned to " + t.Assignee
	}
	if t.Withheld {
		s += ", but withheld by moderation"
	}
	return s
}
