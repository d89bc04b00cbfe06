package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"example.org/commons/internal/storage/store"
)

const (
	maxBatch = 512
	// maxGroup is how many jobs leave the queue together, and so the most that a stop cannot overtake.
	maxGroup = 128
	// afterUrgent is how many more jobs join a batch that a stop is waiting on.
	afterUrgent = 16
)

var errPanic = errors.New("panic in an operation")

// batch is one transaction and one sync, for as many jobs as were waiting.
type batch struct {
	tx     *store.Tx
	head   store.Head
	topics []string
}

func (e *Engine) runWriter(ctx context.Context) {
	for {
		first, urgent := e.queue.take()
		if first == nil {
			return
		}
		jobs, err := e.runBatch(ctx, first, urgent)
		if err != nil {
			e.counts.failed.Add(1)
		}
		// Only here, after the sync, does any caller learn its result. If the batch
		// failed, even a refusal may rest on changes that were lost.
		for _, j := range jobs {
			if err != nil {
				j.err = err
			}
			close(j.done)
		}
	}
}

// runBatch begins from the stored head every time, so that neither another
// node's commit nor one of unknown outcome can leave it behind.
func (e *Engine) runBatch(ctx context.Context, j *job, urgent bool) (jobs []*job, err error) {
	tx, head, err := e.DB.Write(ctx)
	if err != nil {
		// Those behind would each wait as long to learn the same.
		for ; j != nil; j, _ = e.queue.poll() {
			jobs = append(jobs, j)
		}
		return jobs, err
	}
	defer tx.Close()

	b := &batch{tx: tx, head: head}
	for room := maxBatch; j != nil; j, urgent = e.queue.poll() {
		var needs []store.Needs
		for ; j != nil; j, urgent = e.queue.poll() {
			jobs, needs = append(jobs, j), append(needs, j.needs)
			if room--; urgent {
				room = min(room, afterUrgent)
			}
			if room == 0 || len(needs) == maxGroup {
				break
			}
		}
		if err := b.steps(jobs[len(jobs)-len(needs):], needs); err != nil {
			return jobs, err
		}
		if room == 0 {
			break
		}
	}
	if !slices.ContainsFunc(jobs, func(j *job) bool { return j.err == nil }) {
		return jobs, nil
	}

	return jobs, e.commit(b, b.head.Tree.Size-head.Tree.Size)
}

// commit signs the log's new head, syncs the batch, and wakes those who wait.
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
	err = b.tx.Commit(b.head, e.node, b.topics)
	// Waiters look for themselves, so they are woken also where the outcome is unknown.
	e.hub.wake(b.topics)
	if err != nil {
		return err
	}
	e.counts.batches.Add(1)
	e.counts.events.Add(added)
	return nil
}

func (b *batch) steps(group []*job, needs []store.Needs) error {
	if err := b.tx.ReadAhead(needs); err != nil {
		return err
	}
	for _, j := range group {
		if err := b.step(j); err != nil {
			return err
		}
	}
	return nil
}

// step runs one job. If the job fails, it leaves no trace in the batch.
func (b *batch) step(j *job) (txErr error) {
	if j.err = j.ctx.Err(); j.err != nil {
		return nil //nolint:nilerr // The caller has gone, which is no fault of the batch.
	}
	before := *b
	j.err, txErr = b.tx.Step(func() (err error) {
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("%w: %v\n%s", errPanic, p, debug.Stack())
			}
		}()
		return j.run(b)
	})
	if j.err != nil {
		*b = before
	}
	return txErr
}

// newOrigin names a log. A restore begins a new one.
func newOrigin() string { return "commons/" + strings.ToLower(rand.Text()) }
