package gateway

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Database asks the gate about a session on the database that has a resource's
// name. It is a writing one where the gate allows that, and else a reading one.
func (g *Gateway) Database(ctx context.Context, by Caller, name string) (*Passage, error) {
	var whyReadOnly error
	p, err := g.admit(ctx, by, question{
		what: "CONNECT " + name,
		route: func(routes policy.Routes, space string) *policy.Route {
			for _, meant := range []string{policy.Within(space, name), name} {
				if r := routes.Of(strings.ToLower(meant)); r != nil && (r.HasPostgres || r.HasPostgresReads) {
					return r
				}
			}
			return nil
		},
		missing: policy.Routes.NoDatabase,
		ask: func(v *engine.View, route policy.Route) (policy.Act, policy.Lease, error) {
			write, l, refusal := allowWriting(v, route)
			if api.CodeOf(refusal) == "" || !route.HasPostgresReads {
				return write, l, refusal
			}
			whyReadOnly = refusal
			read := policy.Act{Resource: route.Resource, Read: true}
			if l, err := govern.Allow(v, read); err == nil || !route.HasPostgres {
				return read, l, err
			}
			return write, policy.Lease{}, refusal
		},
	})
	if err != nil {
		return nil, err
	}
	p.WhyReadOnly, _ = errors.AsType[*api.Error](whyReadOnly)
	return p, nil
}

func allowWriting(v *engine.View, route policy.Route) (policy.Act, policy.Lease, error) {
	write := policy.Act{Resource: route.Resource, Request: &policy.Request{}}
	if !route.HasPostgres {
		return write, policy.Lease{}, route.OnlyReads()
	}
	l, err := govern.Allow(v, write)
	return write, l, err
}

// MayRun asks the gate before a statement is sent on. A refusal goes on record, and cuts the passage.
// Only one call may run at a time.
func (p *Passage) MayRun(sql string) error {
	g := p.gateway
	err := context.Cause(p.ctx)
	if err == nil {
		err = g.engine.Decide(p.ctx, "gateway", p.mayRun)
	}
	g.counts.Note(err)
	if err != nil {
		g.refused(p.about(sql, ""), err)
		p.cut(err)
	}
	return err
}

// lastYes is when the gate last allowed a session's statement.
type lastYes struct {
	moment store.Moment
	at     time.Time
}

// mayRun gives the last answer again while no fact has changed. Only the clock
// could have changed it since, and the watcher looks at that no more often either.
func (p *Passage) mayRun(v *engine.View) error {
	if v.Tx.Unchanged(p.yes.moment) && v.Now.Sub(p.yes.at) < lookEvery && v.Recording() == (policy.Recording{}) {
		return nil
	}
	moment := v.Tx.Moment()
	if err := v.Admit(p.token); err != nil {
		return err
	}
	if err := p.stillAllowed(v); err != nil {
		return err
	}
	p.yes = lastYes{moment, v.Now}
	return nil
}
