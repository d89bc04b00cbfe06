package traffic

import (
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// Between two flushes, a node keeps every item up to usualItems. Beyond that it keeps only each
// client's first few, and a share for what is no read, so that a flood hides nobody else's acts.
const (
	usualItems  = 5_000
	itemsOfEach = 16
	mostItems   = 30_000
	// mostCounts bounds the memory for strangers, whose addresses are many.
	mostCounts = 100_000
	// others is the client of what is counted beyond that.
	others = "(others)"
)

// Recorder gathers traffic in memory, so that recording never delays a request.
type Recorder struct {
	// MostItems is how many the database keeps.
	MostItems int
	// Dropped counts the items that this node did not keep.
	Dropped atomic.Int64

	engine   *engine.Engine
	meter    meter
	flushing sync.Mutex
	unstored batch // what a flush has taken and not yet stored

	mu  sync.Mutex
	new gathering
	// floods outlasts a flush.
	floods floods
}

type countKey struct {
	hour             int64
	resource, client string
	lease, proposal  int64
}

type tally struct {
	api.TrafficTotals
	dropped     int64
	lastDropped time.Time
}

type gathering struct {
	items   []api.TrafficItem
	tallies map[countKey]*tally
	places  places
	kept    map[string]int // by client
	acts    int            // of the items, those that are no reads
}

// NewRecorder makes a recorder that stores through e.
func NewRecorder(e *engine.Engine) *Recorder { return &Recorder{engine: e, MostItems: 1_000_000} }

// Add puts an item on record, and counts it.
func (r *Recorder) Add(item api.TrafficItem) { r.add(item, totalsOf(item)) }

func totalsOf(item api.TrafficItem) (totals api.TrafficTotals) {
	switch {
	case !item.Allowed:
		totals.Refused = 1
	case item.Read:
		totals.Reads = 1
	default:
		totals.Writes = 1
	}
	return totals
}

// AddCut puts on record that an item which was counted as it began has been cut.
func (r *Recorder) AddCut(item api.TrafficItem) { r.add(item, api.TrafficTotals{}) }

func (r *Recorder) add(item api.TrafficItem, totals api.TrafficTotals) {
	if item.InFlight {
		totals.InFlight = 1
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	g := &r.new
	t := g.tallyOf(item)
	t.TrafficTotals = policy.AddTotals(t.TrafficTotals, totals)
	g.places.add(item, totals)
	if !g.hasRoomFor(item) || !item.InFlight && !r.floods.admit(item, r.engine.Clock.Now()) {
		t.dropped, t.lastDropped = t.dropped+1, item.At
		r.Dropped.Add(1)
		return
	}
	item.What = clip(item.What)
	g.items = append(g.items, item)
	g.kept[item.Client]++
	if !item.Read {
		g.acts++
	}
}

func (g *gathering) hasRoomFor(item api.TrafficItem) bool {
	spared := item.InFlight || g.kept[item.Client] < itemsOfEach || !item.Read && g.acts < usualItems/5
	return len(g.items) < usualItems || spared && len(g.items) < mostItems
}

func (g *gathering) tallyOf(item api.TrafficItem) *tally {
	if g.tallies == nil {
		g.tallies, g.places, g.kept = map[countKey]*tally{}, places{}, map[string]int{}
	}
	key := countKey{item.At.Truncate(policy.TrafficCountedBy).Unix(), item.Resource, item.Client, item.Lease, item.Proposal}
	if g.tallies[key] == nil && len(g.tallies) >= mostCounts && key.lease == 0 {
		key.client = others
	}
	if g.tallies[key] == nil {
		g.tallies[key] = &tally{}
	}
	return g.tallies[key]
}
