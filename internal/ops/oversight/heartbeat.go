package oversight

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
)

// promiseHeartbeat records that the caller will make some call at least so often.
var promiseHeartbeat = &engine.Op[api.Heartbeat, api.Heartbeat, api.Heartbeat]{
	Route: api.PromiseHeartbeat, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges, WhileFrozen: true,
	Authorize: func(v *engine.View, in api.Heartbeat) (_ api.Heartbeat, err error) {
		if in.Resource, err = govern.ResourceFilter(v, in.Resource); err != nil {
			return in, err
		}
		return in, policy.MayPromise(v.Actor, in.Every.Std(), in.Resource)
	},
	Apply: func(w *engine.Writer, _, promise api.Heartbeat) (int64, error) {
		me := w.Actor.Name()
		id, err := w.Log(engine.Entry{Event: &event.HeartbeatPromised{Every: promise.Every}, Target: event.OnPrincipal.Named(me)})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.PutHeartbeat(policy.Heartbeat{Principal: me, Every: promise.Every.Std(), Resource: promise.Resource, PromisedAt: w.Now})
	},
	Show: func(_ *engine.View, _, promise api.Heartbeat) (api.Heartbeat, error) { return promise, nil },
}

// brokenPromise is a heartbeat that has been missed, and whose it is.
type brokenPromise struct {
	policy.Heartbeat
	of policy.Lineage
}

// brokenPromises gives those of principals that are not stopped.
func (m *Monitors) brokenPromises(v *engine.View) (broken []brokenPromise, err error) {
	var grace time.Duration
	if v.Engine.DB.Shared() {
		grace = 2 * engine.PresenceEvery // another node may have seen it
	}
	quiet, err := v.Tx.QuietHeartbeats(v.Now)
	if err != nil {
		return nil, err
	}
	for _, h := range quiet {
		v.SeenIfWaiting(h.Principal)
		if h.SeenAt, err = v.LastSeen(h.Principal); err != nil {
			return nil, err
		}
		l, err := v.Tx.Lineage(h.Principal)
		if err != nil {
			return nil, err
		}
		if l.State() == api.Active && (h.Counted() || h.Silent(m.started, v.Now, grace)) {
			broken = append(broken, brokenPromise{h, l})
		}
	}
	return broken, nil
}

func (m *Monitors) missedHeartbeats(v *engine.View) ([]brokenPromise, error) {
	broken, err := m.brokenPromises(v)
	broken = slices.DeleteFunc(broken, brokenPromise.Counted)
	return broken[:min(len(broken), engine.DueAtOnce)], err
}

// countMiss counts an agent's silence, once, as a reset.
func (m *Monitors) countMiss(w *engine.Writer, p brokenPromise) error {
	p.MissedAt = w.Now
	if err := w.Tx.PutHeartbeat(p.Heartbeat); err != nil || p.of.Self().Kind != api.Agent {
		return err
	}
	r, err := resourceOrFleet(w.View, cmp.Or(p.Resource, policy.Fleet(p.of.Space()).Name))
	if err != nil {
		return err
	}
	_, err = m.signal(w, r, api.Signal{Resource: r.Name, Kind: api.SignalReset, Subject: p.Principal, By: policy.SystemName}, nil)
	return err
}

func (m *Monitors) silentMonitors(v *engine.View) (found []condition, err error) {
	broken, err := m.brokenPromises(v)
	for _, p := range broken {
		if p.of.Self().Kind != api.Monitor {
			continue
		}
		found = append(found, condition{
			kind: api.AlertSilentMonitor, key: p.Principal, space: p.of.Space(), count: 1, also: []string{p.of.Sponsor()},
			title: fmt.Sprintf("The monitor %s has fallen silent", p.Principal),
			body:  fmt.Sprintf("It promised a call every %s. Until it is back, nobody is warned of what it watches.", api.Duration(p.Every)),
		})
	}
	return found, err
}
