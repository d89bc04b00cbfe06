package policy

import (
	"slices"
	"strings"

	"example.org/commons/api"
)

const (
	mostPriority = 100
	// MostAfter is how many tasks one may come after.
	MostAfter = 500
	// MostTasksAtOnce is how many one call may file.
	MostTasksAtOnce = 500
	// MostLinksAtOnce bounds what the tasks of one call come after, all told.
	MostLinksAtOnce = 5000
	// mostSearched bounds the writer's search for a cycle.
	mostSearched = 10_000
)

// Prerequisite is a task that another comes after.
type Prerequisite struct {
	ID    int64
	State api.TaskState
}

// Prerequisites is all that a task comes after, in order of id.
type Prerequisites []Prerequisite

// IDs gives the id of each.
func (ps Prerequisites) IDs() (ids []int64) {
	for _, p := range ps {
		ids = append(ids, p.ID)
	}
	return ids
}

// Undone gives those that still keep a task waiting. One that was dropped does so for good.
func (ps Prerequisites) Undone() []int64 {
	return slices.DeleteFunc(slices.Clone(ps), func(p Prerequisite) bool { return p.State == api.TaskDone }).IDs()
}

// Dropped reports whether a task is among them, and was dropped.
func (ps Prerequisites) Dropped(id int64) bool {
	return slices.Contains(ps, Prerequisite{id, api.TaskDropped})
}

// State gives the state of a task that comes after these, and that nobody has.
func (ps Prerequisites) State() api.TaskState {
	if len(ps.Undone()) > 0 {
		return api.TaskWaiting
	}
	return api.TaskReady
}

// CheckPriority refuses a priority that Task.Place has no room for.
func CheckPriority(priority int) error {
	if priority < -mostPriority || priority > mostPriority {
		return api.Invalid("priority", "must be from %d to %d", -mostPriority, mostPriority)
	}
	return nil
}

// MayPrecede says whether a task on a board may come after t, which a can read. No task tells of another space's.
func (t Task) MayPrecede(a Actor, board string) error {
	switch {
	case a.SpaceOf(t.Board) != a.SpaceOf(board):
		return api.Invalid("after", "has task %d, which is not in the same space", t.ID)
	case t.State == api.TaskDropped:
		return api.Invalid("after", "has task %d, which was dropped and will never be done", t.ID)
	}
	return nil
}

// Cycle gives a way from one of starts that leads back to where it has been, with that task at both its ends, or nil.
// after gives what a task comes after.
func Cycle(starts []int64, after func(int64) ([]int64, error)) ([]int64, error) {
	s := cycleSearch{after: after, cleared: map[int64]bool{}}
	return s.from(starts)
}

type cycleSearch struct {
	after   func(int64) ([]int64, error)
	way     []int64
	cleared map[int64]bool // false while it is on the way
}

func (s *cycleSearch) from(ids []int64) ([]int64, error) {
	for _, id := range ids {
		switch cleared, seen := s.cleared[id]; {
		case cleared:
			continue
		case seen:
			return append(s.way[slices.Index(s.way, id):], id), nil
		case len(s.cleared) == mostSearched:
			e := api.Errorf(api.CodeTooLarge, "after leads to more than %d waiting tasks, too many to search for a cycle", mostSearched)
			return nil, e.WithHint("File a new task in this one's place.")
		}
		earlier, err := s.after(id)
		if err != nil {
			return nil, err
		}
		s.way, s.cleared[id] = append(s.way, id), false
		if cycle, err := s.from(earlier); err != nil || cycle != nil {
			return cycle, err
		}
		s.way, s.cleared[id] = s.way[:len(s.way)-1], true
	}
	return nil, nil
}

// CycleError refuses a cycle by the names of its tasks.
func CycleError(cycle []int64, name func(int64) string) error {
	const mostNamed = 8
	var names []string
	for i, id := range cycle {
		switch {
		case i < mostNamed || i == len(cycle)-1:
			names = append(names, name(id))
		case i == mostNamed:
			names = append(names, "others")
		}
	}
	return api.Invalid("after", "makes a cycle: %s", strings.Join(names, " after "))
}
