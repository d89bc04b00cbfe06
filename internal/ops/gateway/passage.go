package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// A Passage is one request, tunnel or database session that the gate has
// allowed. It lasts only while the gate would allow it again, and must be closed.
type Passage struct {
	Upstream *Upstream
	// WhyReadOnly is the refusal that left a database session with the reading role, or nil.
	WhyReadOnly *api.Error

	gateway *Gateway
	token   string
	act     policy.Act // with no resource for a tunnel whose requests are each a passage
	item    api.TrafficItem
	ctx     context.Context
	cut     context.CancelCauseFunc
	yes     lastYes

	// After the start, only the watcher touches these.
	moment  store.Moment
	checked time.Time // the machine's
}

// Context ends when the passage is cut or closed.
func (p *Passage) Context() context.Context { return p.ctx }

// Stop gives why the passage was cut, or nil.
func (p *Passage) Stop() *api.Error {
	stop, _ := errors.AsType[*api.Error](context.Cause(p.ctx))
	return stop
}

// question is what a client wants of the gate.
type question struct {
	what string
	// route finds the route, or nil. It runs before the caller is known.
	route func(routes policy.Routes, space string) *policy.Route
	// missing is the refusal where there is none.
	missing func(policy.Routes, policy.Actor) error
	// ask asks the gate, and gives the act that it allowed.
	ask func(*engine.View, policy.Route) (policy.Act, policy.Lease, error)
}

// admit opens a passage, or puts the refusal on record. Any error on the way is a no.
func (g *Gateway) admit(ctx context.Context, by Caller, q question) (*Passage, error) {
	p := &Passage{gateway: g, token: by.Token, checked: time.Now(), item: api.TrafficItem{Client: by.Address, What: q.what}}
	err := g.engine.Decide(ctx, "gateway", func(v *engine.View) error { return p.decide(v, q) })
	if err == nil {
		err = g.enter(ctx, p)
	}
	g.counts.Note(err)
	if err != nil {
		g.refused(p.item, err)
		return nil, err
	}
	return p, nil
}

func (p *Passage) decide(v *engine.View, q question) error {
	p.moment, p.item.At = v.Tx.Moment(), v.Now
	routes, err := v.Tx.Routes()
	if err != nil {
		return err
	}
	refusal, space := admitCaller(v, p.token, &p.item), ""
	if v.Actor.Lineage != nil {
		space = v.Actor.Space()
	}
	route := q.route(routes, space)
	if route != nil && v.Actor.VeilOn().HidesName(route.Resource) && !v.Actor.Can(policy.Use, route.Resource) {
		route = nil // a refusal would name it
	}
	if route != nil {
		p.item.Resource, v.Target = route.Resource, event.OnResource.Named(route.Resource)
	}
	if refusal != nil {
		return refusal
	}
	if route == nil {
		return q.missing(routes, v.Actor)
	}
	var l policy.Lease
	p.act, l, err = q.ask(v, *route)
	if p.item.Read = p.act.Read; err != nil {
		return err
	}
	p.item.Allowed, p.item.Lease, p.item.Proposal = true, l.ID, l.Proposal
	if !p.act.Read { // a write ends with the lease that it began under, whatever others its holder has
		p.act.Lease = l.ID
	}
	p.Upstream, err = p.gateway.upstreamOf(*route)
	return err
}

// admitCaller names the token's principal on the record, even if it is stopped.
func admitCaller(v *engine.View, token string, item *api.TrafficItem) error {
	err := v.Admit(token)
	if v.Actor.Lineage != nil {
		item.Client = v.Actor.Name()
	}
	return err
}

func (g *Gateway) refused(item api.TrafficItem, refusal error) {
	item.Allowed, item.Result = false, string(cmp.Or(api.CodeOf(refusal), api.CodeUnavailable))
	if item.At.IsZero() {
		item.At = g.engine.Clock.Now()
	}
	// Other refusals name the lease or proposal that is in the way, which is somebody else's.
	if e, ok := errors.AsType[*api.Error](refusal); ok && (e.Code == api.CodeUnplanned || e.Code == api.CodeVetoed) {
		item.Lease, item.Proposal = cmp.Or(item.Lease, e.Lease), cmp.Or(item.Proposal, e.Proposal)
	}
	g.recorder.Add(item)
}

// enter counts a passage against the limits, and has it watched.
func (g *Gateway) enter(ctx context.Context, p *Passage) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch who := p.item.Client; {
	case g.closed:
		return errStopping
	case g.opts.Each > 0 && g.openOf[who] >= g.opts.Each:
		return policy.TooFast(api.CodeTooFast, time.Second, "%s has %d connections and requests open at the gateway, which is the limit gateway.connections", who, g.opts.Each)
	case g.opts.All > 0 && len(g.open) >= g.opts.All:
		return engine.Busy("this node's gateway has as many connections as its limit on open files allows")
	}
	p.ctx, p.cut = context.WithCancelCause(ctx)
	g.open[p] = struct{}{}
	g.openOf[p.item.Client]++
	if !g.watching {
		g.watching = true
		g.watcher.Go(g.watch)
	}
	return nil
}

// Close ends the passage. It may be called more than once.
func (p *Passage) Close() {
	p.cut(nil)
	g := p.gateway
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, open := g.open[p]; !open {
		return
	}
	delete(g.open, p)
	if g.openOf[p.item.Client]--; g.openOf[p.item.Client] == 0 {
		delete(g.openOf, p.item.Client)
	}
}

// stillAllowed asks again all that was asked at the start, of a view that has identified the caller.
func (p *Passage) stillAllowed(v *engine.View) error {
	routes, err := v.Tx.Routes()
	if err != nil {
		return err
	}
	if r := routes.Of(p.Upstream.Resource); r == nil || r.ID != p.Upstream.route {
		return policy.RouteChanged(p.Upstream.Resource)
	}
	if p.act.Resource == "" {
		return nil
	}
	_, err = govern.Allow(v, p.act)
	return err
}
