package finding

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/storage/store"
)

const (
	itemsPerRead = 1000
	// keepEvery spares the log an edit a second for each finding that grows.
	keepEvery = 5 * time.Second
	// catchUpFor is the machine's time after which a node that is behind keeps what it has found so far.
	catchUpFor = 30 * time.Second
)

// watcher feeds all nodes' traffic to this node's detectors. Every node does, from the oldest item
// on record, so there is no leader to lose and no state to save. They find the same, and keep it once.
type watcher struct {
	mu       sync.Mutex
	detector *detect.Detector
	after    int64 // the last item that it has seen
	keptAt   time.Time
	unkept   []api.Finding
}

func newWatcher() *watcher { return &watcher{detector: detect.New()} }

func (w *watcher) run(ctx context.Context, e *engine.Engine) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for began := time.Now(); time.Since(began) < catchUpFor; {
		page, err := engine.Look(ctx, e, func(v *engine.View) (page, error) { return requestsAfter(v, w.after, "") })
		if err != nil {
			return err
		}
		w.after = page.last
		for _, item := range page.requests {
			w.detector.Observe(item)
		}
		if len(page.items) < itemsPerRead {
			break
		}
	}
	if now := e.Clock.Now(); now.Sub(w.keptAt) >= keepEvery || w.detector.HasNews() {
		return w.keepAll(ctx, e, now)
	}
	return nil
}

// keepAll tries again later what it cannot keep now.
func (w *watcher) keepAll(ctx context.Context, e *engine.Engine, now time.Time) error {
	changed := w.detector.Changed()
	stale := slices.DeleteFunc(w.unkept, func(old api.Finding) bool {
		return slices.ContainsFunc(changed, policy.Finding{Finding: old}.Is)
	})
	w.unkept = nil
	var errs []error
	for _, seen := range append(stale, changed...) {
		w.keptAt = now
		err := keep(ctx, e, seen)
		if err != nil {
			w.unkept = append(w.unkept, seen)
		}
		if !errors.Is(err, errOvertaken) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// page is some traffic, and the requests among it.
type page struct {
	items    []api.TrafficItem
	requests []detect.Item
	last     int64
}

func requestsAfter(v *engine.View, after int64, resource string) (p page, err error) {
	p.last = after
	if p.items, err = v.Tx.TrafficAfter(after, resource, itemsPerRead); err != nil {
		return p, err
	}
	families := map[string]string{}
	for _, t := range p.items {
		p.last = t.ID
		item, isRequest := detect.FromTraffic(t)
		if !isRequest {
			continue
		}
		if !t.Logged {
			if item.Family, err = familyOf(v, t.Client, families); err != nil {
				return p, err
			}
		}
		p.requests = append(p.requests, item)
	}
	return p, nil
}

// familyOf gives "" for a client that is only an address.
func familyOf(v *engine.View, client string, known map[string]string) (string, error) {
	if family, ok := known[client]; ok {
		return family, nil
	}
	switch l, err := v.Tx.Lineage(client); {
	case errors.Is(err, store.ErrNotFound):
		known[client] = ""
	case err != nil:
		return "", err
	default:
		known[client] = l.Self().Cohort
	}
	return known[client], nil
}
