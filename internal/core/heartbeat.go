package core

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// PromiseHeartbeat records that the caller will make some call at least so often.
func (c *Core) PromiseHeartbeat(ctx context.Context, call Call, in api.Heartbeat) (api.Heartbeat, error) {
	return write(ctx, c, call, api.PromiseHeartbeat, in, whileFrozen|stopping, func(w *writer) (_ api.Heartbeat, err error) {
		out := in
		out.Resource, err = w.resourceFilter(in.Resource)
		if err := cmp.Or(err, policy.MayPromise(w.actor, in.Every.Std(), out.Resource)); err != nil {
			return out, err
		}
		_, err = w.once(func() (int64, error) {
			me := w.actor.Name()
			id, err := w.log(entry{action: "principal.heartbeat", target: target("principal", me), details: details{Duration: in.Every}})
			return id, cmp.Or(err, w.tx.PutHeartbeat(policy.Heartbeat{Principal: me, Every: in.Every.Std(), Resource: out.Resource, PromisedAt: w.now}))
		})
		return out, err
	})
}

// silence is a broken promise, and whose it is.
type silence struct {
	policy.Heartbeat
	of policy.Lineage
}

// silences gives the broken promises of principals that are not stopped. A call that is waiting shows life too.
func (v *view) silences() (out []silence, err error) {
	var grace time.Duration
	if v.core.db.Shared() {
		grace = 2 * presenceEvery // another node may have seen it
	}
	quiet, err := v.tx.QuietHeartbeats(v.now)
	for _, h := range quiet {
		if v.core.hub.has(h.Principal) {
			v.core.presence.note(h.Principal, v.now)
		}
		seen, seenErr := v.lastSeen(h.Principal)
		l, lineageErr := v.tx.Lineage(h.Principal)
		if err = cmp.Or(err, seenErr, lineageErr); err != nil {
			return nil, err
		}
		if h.SeenAt = seen; l.State() == api.Active && (h.Counted() || h.Silent(v.core.started, v.now, grace)) {
			out = append(out, silence{h, l})
		}
	}
	return out, err
}

// countMisses counts an agent's silence, once, as a reset.
func (c *Core) countMisses(ctx context.Context) error {
	return sweep(ctx, c, func(v *view) (missed []silence, err error) {
		all, err := v.silences()
		for _, s := range all {
			if !s.Counted() && len(missed) < dueAtOnce {
				missed = append(missed, s)
			}
		}
		return missed, err
	}, func(w *writer, s silence) error {
		s.MissedAt = w.now
		r, err := w.resourceOrFleet(s.Resource)
		if err = cmp.Or(err, w.tx.PutHeartbeat(s.Heartbeat)); err == nil && s.of.Self().Kind == api.Agent {
			_, err = w.signal(r, api.Signal{Resource: r.Name, Kind: api.SignalReset, Subject: s.Principal, By: policy.SystemName}, nil)
		}
		return err
	})
}

func (v *view) silentMonitors() (found []finding, err error) {
	all, err := v.silences()
	for _, s := range all {
		if s.of.Self().Kind == api.Monitor {
			found = append(found, finding{
				kind: api.AlertSilentMonitor, key: s.Principal, count: 1, also: []string{s.of.Sponsor()},
				title: fmt.Sprintf("The monitor %s has fallen silent", s.Principal),
				body: fmt.Sprintf("It promised a call every %s. Until it is back, nobody is warned of what it watches.\n\nEvidence: `commons principal show %s`",
					api.Duration(s.Every), s.Principal),
			})
		}
	}
	return found, err
}
