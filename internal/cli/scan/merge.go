package scan

import (
	"cmp"
	"container/heap"
	"context"

	"example.org/commons/internal/text/accesslog"
)

const (
	batchEntries = 512
	batchBytes   = 1 << 20
)

// merge sends the requests of all logs, always taking the earliest that is next in any.
func merge(ctx context.Context, logs []*log, batches chan<- []accesslog.Entry) error {
	var waiting byTime
	for _, l := range logs {
		if !l.done {
			heap.Push(&waiting, l)
		}
	}
	for len(waiting) > 0 && ctx.Err() == nil {
		batch, err := waiting.take()
		if err != nil {
			return err
		}
		batches <- batch
	}
	return ctx.Err()
}

// byTime is a heap.
type byTime []*log

func (h *byTime) take() ([]accesslog.Entry, error) {
	batch := make([]accesslog.Entry, 0, batchEntries)
	for bytes := int64(0); len(*h) > 0 && len(batch) < batchEntries && bytes < batchBytes; {
		l := (*h)[0]
		var err error
		if l.reader == nil {
			err = l.start()
		} else {
			reader := l.reader
			from := reader.Position.Offset
			batch = append(batch, l.head)
			err = l.advance()
			bytes += reader.Position.Offset - from
		}
		switch {
		case err != nil:
			return nil, err
		case l.done:
			heap.Pop(h)
		default:
			heap.Fix(h, 0)
		}
	}
	return batch, nil
}

func (h *byTime) Len() int { return len(*h) }

// Less takes the older log first where times are equal, so that the order of the arguments changes nothing.
func (h *byTime) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	if order := a.head.At.Compare(b.head.At); order != 0 {
		return order < 0
	}
	return cmp.Or(a.first.Compare(b.first), cmp.Compare(b.Name, a.Name)) < 0
}

func (h *byTime) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *byTime) Push(l any) { *h = append(*h, l.(*log)) }

func (h *byTime) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
