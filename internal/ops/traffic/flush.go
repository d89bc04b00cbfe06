package traffic

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/secrets"
)

const (
	rowsPerWrite = 256
	longestWhat  = 2000
	// margin is kept beyond that until secrets are masked, so that none is cut in half first.
	margin = 600
)

// batch is traffic that is ready to be stored.
type batch struct {
	items  []api.TrafficItem
	counts []store.TrafficCount
	places []store.TrafficSum
}

// Flush stores what has been gathered. What cannot be stored now is kept for the next time.
func (r *Recorder) Flush(ctx context.Context) error {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	if err := r.store(ctx); err != nil {
		return err
	}
	r.mu.Lock()
	g := r.new
	r.new = gathering{}
	r.floods.forget(r.engine.Clock.Now())
	r.mu.Unlock()
	r.unstored = g.finish()
	r.meter.add(r.unstored.counts)
	return r.store(ctx)
}

func (r *Recorder) store(ctx context.Context) error {
	if err := storeSome(ctx, r.engine, &r.unstored.counts, (*store.Tx).CountTraffic); err != nil {
		return err
	}
	if err := storeSome(ctx, r.engine, &r.unstored.places, (*store.Tx).SumTraffic); err != nil {
		return err
	}
	return storeSome(ctx, r.engine, &r.unstored.items, (*store.Tx).AddTraffic)
}

// storeSome takes rows off a list as it stores them, a few to a write.
func storeSome[Row any](ctx context.Context, e *engine.Engine, rows *[]Row, put func(*store.Tx, []Row) error) error {
	for len(*rows) > 0 {
		some := (*rows)[:min(len(*rows), rowsPerWrite)]
		if err := e.WriteSpare(ctx, func(w *engine.Writer) error { return put(w.Tx, some) }); err != nil {
			return err
		}
		*rows = (*rows)[len(some):]
	}
	*rows = nil
	return nil
}

// finish masks the items' secrets, and adds an item for each gap.
func (g gathering) finish() batch {
	b := batch{items: g.items, places: g.places.sums()}
	for i := range b.places {
		b.places[i].Name = storable(b.places[i].Name)
	}
	for i := range b.items {
		b.items[i].What, b.items[i].Result = storable(b.items[i].What), storable(b.items[i].Result)
	}
	slices.SortStableFunc(b.items, func(a, b api.TrafficItem) int { return a.At.Compare(b.At) })
	for key, t := range g.tallies {
		b.counts = append(b.counts, store.TrafficCount{
			Hour: time.Unix(key.hour, 0), Resource: key.resource, Client: key.client, Lease: key.lease, Proposal: key.proposal, TrafficTotals: t.TrafficTotals,
		})
		if t.dropped > 0 {
			b.items = append(b.items, api.TrafficItem{
				At: t.lastDropped, Client: key.client, Resource: key.resource, Lease: key.lease, Proposal: key.proposal,
				What: fmt.Sprintf("(%d more were counted, and not kept)", t.dropped), Allowed: t.Refused == 0, Dropped: t.dropped,
			})
		}
	}
	return b
}

// clip bounds what an item holds in memory.
func clip(what string) string {
	if len(what) > longestWhat+margin {
		return strings.Clone(what[:longestWhat+margin])
	}
	return what
}

// storable masks a text's secrets, shortens it, and leaves only what both databases take.
func storable(text string) string {
	clipped := len(text) >= longestWhat+margin
	if text = secrets.Mask(text); clipped {
		text = text[:max(0, len(text)-margin)] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
