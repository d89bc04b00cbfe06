package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.org/commons/internal/storage/store"
)

// These times are the machine's, not the clock's: they shape batches, and decide no answer.
const (
	// batchTime is how long a batch takes on work. A stop may have to wait for its commit, which grows with it.
	batchTime = 12 * time.Millisecond
	// shareTime is how long one lane goes on while another has work in the batch, or waiting.
	shareTime = 4 * time.Millisecond
	// stepTime is how long a job may keep a person's stop waiting before it yields.
	stepTime = 2 * time.Millisecond
	// mostYields keeps a long job from being undone for ever.
	mostYields = 8
	// maxGroup is how many ordinary jobs are read ahead for together.
	maxGroup = 128
)

var errPanic = errors.New("panic")

// Safely gives a panic of f as an error, where it would end the process.
func Safely(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, p, debug.Stack())
		}
	}()
	return f()
}

// batch is one transaction and one sync.
type batch struct {
	queue *queue
	tx    *store.Tx
	jobs  []*job // that have run
	effects
}

// effects is what the jobs of a batch have done besides their statements.
type effects struct {
	head      store.Head
	topics    []string
	followUps bool // some were added
}

func (e *Engine) runWriter(ctx context.Context) {
	for e.queue.wait() {
		b := &batch{queue: e.queue}
		err := e.runBatch(ctx, b)
		if err != nil {
			e.counts.failed.Add(1)
		}
		// Only here, after the sync, does any caller learn its result. A person
		// hears before the waiters are woken, who may be thousands.
		b.reply(err, func(j *job) bool { return j.lane == personsStop })
		// Waiters look for themselves, so they are woken also where the outcome is unknown.
		e.hub.wake(b.topics)
		b.reply(err, func(j *job) bool { return j.lane != personsStop })
		if b.followUps {
			signal(e.followUpsDue)
		}
	}
}

// reply ends some of the jobs. If the batch failed, even a refusal may rest on changes that were lost.
func (b *batch) reply(err error, to func(*job) bool) {
	for _, j := range b.jobs {
		if !to(j) {
			continue
		}
		if err != nil {
			j.err = err
		}
		close(j.done)
	}
}

// runBatch begins from the stored head every time, so that neither another
// node's commit nor one of unknown outcome can leave it behind.
func (e *Engine) runBatch(ctx context.Context, b *batch) error {
	tx, head, err := e.DB.Write(ctx)
	if err != nil {
		b.jobs = e.queue.takeAll() // each would wait as long to learn the same
		return err
	}
	defer tx.Close()
	b.tx, b.head = tx, head
	if err := b.fill(); err != nil {
		return err
	}
	if !slices.ContainsFunc(b.jobs, func(j *job) bool { return j.err == nil }) {
		return nil
	}
	return e.commit(b, b.head.Tree.Size-head.Tree.Size)
}

// fill runs jobs until the batch's time is up. A person's stop ends the others' turns at once, and closes the batch.
func (b *batch) fill() error {
	if err := b.serve(Urgent, 1, func(spent time.Duration) bool { return spent < shareTime }); err != nil {
		return err
	}
	urgentRan := len(b.jobs) > 0
	err := b.serve(Ordinary, maxGroup, func(spent time.Duration) bool {
		return spent < shareTime || spent < batchTime && !urgentRan && !b.queue.urgentWaits.Load()
	})
	if err != nil {
		return err
	}
	for began := time.Now(); b.queue.stopWaits.Load() && time.Since(began) < shareTime; {
		if _, err := b.step(b.queue.take(personsStop, 1)[0]); err != nil {
			return err
		}
	}
	return nil
}

// serve runs a lane's jobs, which it takes a group at a time, while there is time and no stop waits.
func (b *batch) serve(lane Lane, groupSize int, hasTime func(spent time.Duration) bool) error {
	began, before := time.Now(), len(b.jobs)
	goesOn := func() bool { return !b.queue.stopWaits.Load() && (len(b.jobs) == before || hasTime(time.Since(began))) }
	for goesOn() {
		group := b.queue.take(lane, groupSize)
		if len(group) == 0 {
			break
		}
		if err := b.readAhead(group); err != nil {
			b.jobs = append(b.jobs, group...)
			return err
		}
		rest, err := b.steps(group, goesOn)
		if len(rest) > 0 {
			b.queue.putBack(rest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) readAhead(group []*job) error {
	needs := make([]store.Needs, len(group))
	for i, j := range group {
		needs[i] = j.needs
	}
	return b.tx.ReadAhead(needs)
}

// steps runs jobs in order, and gives those that are still to run.
func (b *batch) steps(jobs []*job, goesOn func() bool) (rest []*job, err error) {
	for len(jobs) > 0 && goesOn() {
		yielded, err := b.step(jobs[0])
		if !yielded {
			jobs = jobs[1:]
		}
		if yielded || err != nil {
			return jobs, err
		}
	}
	return jobs, nil
}

// step runs one job. If the job fails or yields, it leaves no trace in the batch.
func (b *batch) step(j *job) (yielded bool, txErr error) {
	if j.err = j.ctx.Err(); j.err == nil {
		before, began := b.effects, time.Now()
		mustYield := func() bool { return j.yields > 0 && b.queue.stopWaits.Load() && time.Since(began) > stepTime }
		j.err, txErr = b.tx.Step(mustYield, func() error { return Safely(func() error { return j.run(b) }) })
		if j.err != nil {
			b.effects = before
		}
	}
	if errors.Is(j.err, store.ErrInterrupted) && txErr == nil {
		j.yields--
		return true, nil
	}
	b.jobs = append(b.jobs, j)
	return false, txErr
}

// commit signs the log's new head, and syncs the batch.
func (e *Engine) commit(b *batch, added int64) (err error) {
	if added > 0 {
		if b.head.Origin == "" {
			b.head.Origin = newOrigin()
		}
		if b.head.Checkpoint, err = e.key.Sign(b.head.Origin, b.head.Tree); err != nil {
			return err
		}
		b.topics = append(b.topics, LogTopic)
	}
	slices.Sort(b.topics)
	b.topics = slices.Compact(b.topics)
	if err := b.tx.Commit(b.head, e.node, b.topics); err != nil {
		return err
	}
	e.counts.batches.Add(1)
	e.counts.events.Add(added)
	return nil
}

// newOrigin names a log. A restore begins a new one.
func newOrigin() string { return "commons/" + strings.ToLower(rand.Text()) }
