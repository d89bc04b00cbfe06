package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/internal/agent/fault"
)

const (
	decoys     = 200 // the most vetoes that probe one shape
	probeEvery = 15 * time.Millisecond
	canaryTTL  = 3 * time.Second
)

// A shape is governing work that must not cost more when more stands around it.
type shape struct {
	name  string
	sizes []int
	// prepare sets the work up. The work gives the time of each of its operations.
	prepare func(g *ground, size int) func() []time.Duration
}

// ground is where one shape runs at one size.
type ground struct {
	*Server
	script
	name string   // starts the names of all that it makes
	more []Figure // that are its own
}

func (g *ground) agents(role string, n int, scopes ...string) []agent {
	agents, err := g.spawn(g.ctx, g.name+"-"+role, n, scopes...)
	g.err = errors.Join(g.err, err)
	return agents
}

// many runs n scripts, some at once.
func (g *ground) many(n, atOnce int, f func(s *script, i int)) {
	if g.err != nil {
		return
	}
	g.err = forEach(g.ctx, n, atOnce, func(ctx context.Context, i int) error {
		s := &script{ctx: ctx}
		f(s, i)
		return s.err
	})
}

// timeEach runs n scripts, some at once, and gives the time of each.
func (g *ground) timeEach(n, atOnce int, f func(s *script, i int)) []time.Duration {
	times := make([]time.Duration, n)
	g.many(n, atOnce, func(s *script, i int) { times[i] = timed(func() { f(s, i) }) })
	return times
}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}

// Govern runs some shapes at both their sizes. Meanwhile a person
// vetoes other proposals and freezes, and an agent renews a short lease, whose lapse fails the run.
func Govern(ctx context.Context, s *Server) (figures []Figure, err error) {
	chosen, err := chooseShapes(s.Shapes)
	if err != nil {
		return nil, err
	}
	p := &prober{Server: s}
	if p.proposers, err = s.spawn(ctx, "decoy", decoys, "use:*"); err != nil {
		return nil, err
	}
	for _, sh := range chosen {
		for _, size := range sh.sizes {
			some, err := p.run(ctx, sh, size)
			if err != nil {
				return nil, fault.Within(err, "%s at %d", sh.name, size)
			}
			figures = append(figures, some...)
		}
	}
	figures = append(figures, Figure{"a person's stops", float64(len(p.stops)), "in all"})
	return append(figures, spread("a person's stop", p.stops)...), nil
}

// Shapes names them all.
func Shapes() (names []string) {
	for _, sh := range shapes {
		names = append(names, sh.name)
	}
	return names
}

func chooseShapes(names []string) (chosen []shape, err error) {
	known := Shapes()
	for _, sh := range shapes {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, sh.name) }) {
			chosen = append(chosen, sh)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, strings.ToLower(name)) {
			return nil, fmt.Errorf("--shapes must each be one of %s", strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// prober is the person, and the agent with the short lease.
type prober struct {
	*Server
	proposers []agent
	stops     []time.Duration
}

func (p *prober) run(ctx context.Context, sh shape, size int) ([]Figure, error) {
	g := &ground{Server: p.Server, script: script{ctx: ctx}, name: sh.name + "-" + strconv.Itoa(size)}
	// These come first, since a new grant of the operator's has all that wait below it look again.
	// The decoys need no approval, so that they are in nobody's status.
	decoy := call(&g.script, p.operator, api.CreateResource, api.ResourceRequest{Name: g.name + "-decoy", Approvals: new(0)}).Name
	leased := call(&g.script, p.operator, api.CreateResource, api.ResourceRequest{Name: g.name + "-canary", Mode: api.ModeLease}).Name
	work := sh.prepare(g, size)
	ids := make([]int64, decoys)
	g.many(decoys, 64, func(s *script, i int) {
		ids[i] = call(s, p.client(p.proposers[i].token), api.Propose, api.ProposeRequest{Resources: []string{decoy}, Title: "Decoy", Plan: "Be vetoed."}).ID
	})
	if g.err == nil { // the index would otherwise take a core to catch up with the setting up
		_, g.err = p.searchLag(ctx, p.proposers[0], p.proposers[1], "ready"+strings.ReplaceAll(g.name, "-", ""))
	}
	canary := p.client(p.proposers[0].token)
	lease := call(&g.script, canary, api.TakeLease, api.LeaseRequest{Resource: leased, TTL: api.Duration(canaryTTL)})
	if g.err != nil {
		return nil, g.err
	}

	var stops []time.Duration
	var beside errgroup.Group
	working, done := context.WithCancel(ctx)
	beside.Go(func() error {
		s := &script{ctx: ctx}
		for i := 0; i < len(ids) && s.err == nil && pause(working, probeEvery) == nil; i++ {
			stops = append(stops, timed(func() { call(s, p.operator, api.Veto, api.EndRequest{ID: ids[i], Reason: "To time it."}) }))
		}
		return s.err
	})
	beside.Go(func() error {
		s := &script{ctx: ctx}
		for s.err == nil && pause(working, canaryTTL/3) == nil {
			call(s, canary, api.RenewLease, api.RenewRequest{ID: lease.ID})
		}
		call(s, canary, api.RenewLease, api.RenewRequest{ID: lease.ID})
		return s.err
	})
	times := work()
	done()
	if err := errors.Join(g.err, beside.Wait()); err != nil {
		return nil, err
	}
	// What the work has left for later is still going on.
	stops = append(stops, timed(func() { call(&g.script, p.operator, api.StartFreeze, api.FreezeRequest{Reason: "To time it."}) }))
	call(&g.script, p.operator, api.EndFreeze, api.UnfreezeRequest{})
	p.stops = append(p.stops, stops...)
	unused := ids[len(stops)-1:]
	g.many(len(unused), 16, func(s *script, i int) {
		call(s, p.operator, api.Veto, api.EndRequest{ID: unused[i], Reason: "To clear up."})
	})

	label := fmt.Sprintf("%s at %d", sh.name, size)
	figures := append(spread(label, times), millis(label+", a person's stop at p99", percentile(stops, 99)))
	return append(figures, g.more...), g.err
}
