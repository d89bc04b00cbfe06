package engine

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

// job is one operation, waiting for the writer.
type job struct {
	ctx    context.Context
	lane   Lane
	family string // whose turn it takes in the urgent lane; "" for the server's own work
	needs  store.Needs
	run    func(*batch) error
	// yields is how many more times it may be undone and begun again, to let a person's stop by.
	yields int

	err  error
	done chan struct{}
}

// queue has three lanes: people's stops; urgent work, taken in turn by family;
// and the rest, which alone is turned away when too much waits.
type queue struct {
	room int // in the ordinary lane
	// stopWaits and urgentWaits are read between statements, without the lock.
	stopWaits, urgentWaits atomic.Bool

	mu       sync.Mutex
	added    sync.Cond
	stops    []*job
	turns    []string // the families in urgent, the next first
	urgent   map[string][]*job
	ordinary []*job
	size     int
	closed   bool
}

func newQueue(room int) *queue {
	q := &queue{room: room, urgent: map[string][]*job{}}
	q.added.L = &q.mu
	return q
}

// Busy is the answer to a write that was not begun, and may be sent again.
func Busy(why string) *api.Error {
	e := api.Errorf(api.CodeUnavailable, "%s", why).WithHint("Nothing was changed. Try again shortly.")
	e.RetryAfter = api.Duration(time.Second)
	return e
}

func (q *queue) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.size
}

func (q *queue) add(j *job) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return Busy("the server is stopping")
	case j.lane == personsStop:
		q.stops = append(q.stops, j)
	case j.lane == Urgent:
		if len(q.urgent[j.family]) == 0 {
			q.turns = append(q.turns, j.family)
		}
		q.urgent[j.family] = append(q.urgent[j.family], j)
	case len(q.ordinary) >= q.room:
		return Busy("the server has too many writes waiting")
	default:
		q.ordinary = append(q.ordinary, j)
	}
	q.resized(1)
	q.added.Signal()
	return nil
}

func (q *queue) resized(by int) {
	q.size += by
	q.stopWaits.Store(len(q.stops) > 0)
	q.urgentWaits.Store(len(q.turns) > 0)
}

// wait returns once there is a job. It gives false when the queue is closed and empty.
func (q *queue) wait() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.size == 0 && !q.closed {
		q.added.Wait()
	}
	return q.size > 0
}

// take gives up to most jobs of a lane.
func (q *queue) take(lane Lane, most int) (jobs []*job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch lane {
	case personsStop:
		jobs = cut(&q.stops, most)
	case Urgent:
		for len(jobs) < most && len(q.turns) > 0 {
			jobs = append(jobs, q.nextInTurn())
		}
	default:
		jobs = cut(&q.ordinary, most)
	}
	q.resized(-len(jobs))
	return jobs
}

func cut(lane *[]*job, most int) []*job {
	n := min(most, len(*lane))
	jobs := slices.Clone((*lane)[:n])
	clear((*lane)[:n])
	*lane = (*lane)[n:]
	return jobs
}

func (q *queue) nextInTurn() *job {
	family := q.turns[0]
	waiting := q.urgent[family]
	j := cut(&waiting, 1)[0]
	q.turns = q.turns[1:]
	if len(waiting) == 0 {
		delete(q.urgent, family)
		return j
	}
	q.urgent[family], q.turns = waiting, append(q.turns, family)
	return j
}

// putBack returns jobs that were taken from one lane to its front.
func (q *queue) putBack(jobs []*job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.resized(len(jobs))
	if jobs[0].lane == Ordinary {
		q.ordinary = slices.Concat(jobs, q.ordinary)
		return
	}
	for _, j := range slices.Backward(jobs) {
		if len(q.urgent[j.family]) == 0 {
			q.turns = slices.Insert(q.turns, 0, j.family)
		}
		q.urgent[j.family] = slices.Insert(q.urgent[j.family], 0, j)
	}
}

// takeAll empties the queue.
func (q *queue) takeAll() []*job {
	return slices.Concat(q.take(personsStop, math.MaxInt), q.take(Urgent, math.MaxInt), q.take(Ordinary, math.MaxInt))
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.added.Signal()
}
