// Package task owns tasks: filing them, their order, and who has each.
//
// It speaks through board, has govern move file claims, and reacts to
// identity's stops. Its rules are in policy.
package task

import (
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
)

// Feature gives the operations and timed work of tasks.
func Feature() engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{
			createTask, createTasks, getTask, listTasks, changeTask,
			takeNext, take, finish, drop, release, handOver,
		},
		Reactions: []engine.Reaction{
			engine.On(freeTasks[*event.PrincipalSuspended]),
			engine.On(freeTasks[*event.PrincipalRetired]),
			engine.On(freeTasks[*event.FamilySuspended]),
			engine.On(freeTasks[*event.InviteRevoked]),
			engine.On(func(w *engine.Writer, id int64, _ *event.SpaceClosed) error { return w.Later(freeRest, id, 0) }),
		},
		Sequels:   sequels,
		FollowUps: []engine.FollowUp{tellLaterTasks, freeRest},
		Chores:    []engine.Chore{{Every: 15 * time.Second, Run: engine.InSlices(takesToTend)}},
	}
}
