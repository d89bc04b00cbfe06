package event

import (
	"time"

	"example.org/commons/api"
)

func init() {
	declare(&TaskFiled{}, "task.create")
	declare(&TaskChanged{}, "task.change")
	declare(&TaskReady{}, "task.ready")
	declare(&TaskStuck{}, "task.stuck")
	declare(&TaskTaken{}, "task.take")
	declare(&TaskRenewed{}, "task.renew")
	declare(&TaskLapsed{}, "task.lapse")
	declare(&TaskReleased{}, "task.release")
	declare(&TaskHandedOver{}, "task.hand_over")
	declare(&TaskDone{}, "task.done")
	declare(&TaskDropped{}, "task.drop")
}

// TaskFiled starts a task's thread. Every later event of the task has that thread as its target.
type TaskFiled struct {
	Posted
	State    api.TaskState `json:"state"`
	After    []int64       `json:"after,omitempty"`
	Assignee string        `json:"assignee,omitempty"`
	Priority int           `json:"priority,omitempty"`
}

// TaskChanged has all of a task's terms as they now are.
type TaskChanged TaskFiled

// TaskReady says that all which a task comes after is done.
type TaskReady struct{ Posted }

// TaskStuck says that a task comes after one that was dropped.
type TaskStuck struct {
	Posted
	Dropped int64 `json:"dropped"`
}

// TaskTaken gives a task to the event's actor.
type TaskTaken struct {
	Posted
	ExpiresAt time.Time `json:"expires_at"`
}

// TaskRenewed extends the take of one who keeps making calls.
type TaskRenewed struct {
	fact
	Taker     string    `json:"taker"`
	ExpiresAt time.Time `json:"expires_at"`
}

// TaskLapsed ends the take of one who fell silent or was stopped.
type TaskLapsed struct {
	Posted
	Taker string `json:"taker"`
}

// TaskReleased ends a take by somebody's choice.
type TaskReleased TaskLapsed

// TaskHandedOver gives the actor's task to another, with the leases that the other now has.
type TaskHandedOver struct {
	Posted
	Taker     string    `json:"taker"`
	Leases    []int64   `json:"leases,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// TaskDone finishes the actor's task.
type TaskDone struct{ Posted }

// TaskDropped ends a task undone.
type TaskDropped struct{ Posted }
