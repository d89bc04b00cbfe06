package gateway

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// These times are the machine's, not the clock's: they bound how late a stop reaches a connection.
const (
	// lookEvery costs one comparison for each passage while no fact has changed, and one query on PostgreSQL.
	lookEvery = 50 * time.Millisecond
	// recheckEvery is for what the clock alone ends, such as a lease.
	recheckEvery = 400 * time.Millisecond
	// blindFor is how long passages last while the database gives no answer.
	blindFor = 2500 * time.Millisecond
	// perLook keeps each read short.
	perLook = 512
)

var errBlind = api.Errorf(api.CodeUnavailable, "the gateway cannot reach its database, so it cannot know that nobody has stopped you").WithHint("Try again shortly.")

// watch cuts the passages that the gate no longer allows, for as long as any are open.
// It looks for itself, so it depends on no message from another node.
func (g *Gateway) watch() {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for range ticker.C {
		open := g.toWatch()
		if len(open) == 0 {
			return
		}
		if err := engine.Safely(func() error { return g.recheck(open) }); err != nil {
			g.cutUnchecked(open, err)
		}
	}
}

func (g *Gateway) toWatch() []*Passage {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed || len(g.open) == 0 {
		g.watching = false
		return nil
	}
	return slices.AppendSeq(make([]*Passage, 0, len(g.open)), maps.Keys(g.open))
}

func (g *Gateway) recheck(open []*Passage) error {
	for len(open) > 0 {
		began := time.Now()
		err := g.engine.Glance(context.Background(), func(v *engine.View) error {
			for asked := 0; asked < perLook && len(open) > 0; open = open[1:] {
				p := open[0]
				if p.ctx.Err() != nil || v.Tx.Unchanged(p.moment) && began.Sub(p.checked) < recheckEvery {
					continue
				}
				asked++
				if err := p.recheck(v.As(policy.Actor{}), began); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// recheck cuts the passage if it is refused. It gives an error only if there is no answer.
func (p *Passage) recheck(v *engine.View, began time.Time) error {
	moment := v.Tx.Moment()
	err := v.Identify(p.token)
	if err == nil {
		err = p.stillAllowed(v)
	}
	if api.CodeOf(err) != "" {
		p.cut(err)
		return nil
	}
	if err == nil {
		p.moment, p.checked = moment, began
	}
	return err
}

func (g *Gateway) cutUnchecked(open []*Passage, why error) {
	cut := 0
	for _, p := range open {
		if p.ctx.Err() == nil && time.Since(p.checked) > blindFor {
			p.cut(errBlind)
			cut++
		}
	}
	if cut > 0 {
		g.engine.Logger.Error("the gateway has cut connections that it could not check", "connections", cut, "error", why)
	}
}
