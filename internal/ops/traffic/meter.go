package traffic

import (
	"maps"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// mostMetered bounds the labels of metrics.
const mostMetered = 200

// meter counts what this node has seen of each resource since it started.
type meter struct {
	mu     sync.Mutex
	totals map[string]api.TrafficTotals
}

func (m *meter) add(counts []store.TrafficCount) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.totals == nil {
		m.totals = map[string]api.TrafficTotals{}
	}
	for _, c := range counts {
		if _, known := m.totals[c.Resource]; !known && len(m.totals) >= mostMetered {
			c.Resource = others
		}
		m.totals[c.Resource] = policy.AddTotals(m.totals[c.Resource], c.TrafficTotals)
	}
}

// Totals gives this node's traffic on each resource, up to its last flush. Resources past the first 200 count as one.
func (r *Recorder) Totals() map[string]api.TrafficTotals {
	r.meter.mu.Lock()
	defer r.meter.mu.Unlock()
	return maps.Clone(r.meter.totals)
}
