package task

import (
	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// announce says where a task stands that nobody has, and how to take it if that can be done.
func announce(t policy.Task, after policy.Prerequisites) event.Texts {
	return announceAfter("", t, after)
}

// announceAfter is announce, after a sentence on what has happened.
func announceAfter(news string, t policy.Task, after policy.Prerequisites) event.Texts {
	if news != "" {
		news += " "
	}
	whose := "for anyone"
	if t.Assignee != "" {
		whose = "for " + t.Assignee
	}
	if t.State == api.TaskWaiting {
		return event.Texts{event.Notice("%sTask %d is %s, after %s.", news, t.ID, whose, words.Tasks(after.Undone()))}
	}
	return event.Texts{
		event.Notice("%sTask %d is ready %s.", news, t.ID, whose),
		event.Next(next.TakeTask(t.ID), "Take it with"),
	}
}
