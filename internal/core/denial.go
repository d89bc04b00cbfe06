package core

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.org/commons/api"
)

const (
	// foldFor is how long repeats of a denial are counted before the count is logged.
	foldFor = time.Minute
	// maxKinds is how many different denials of one principal are logged in that time.
	maxKinds = 20
)

type denial struct {
	token             int64
	operation, target string
	code              api.Code
}

type tally struct {
	logged   bool // its first occurrence has been
	unlogged int
}

// denials gathers refusals for the log. They are written apart from the call,
// so that a refusal never waits for the disk, nor fails with it.
type denials struct {
	fresh chan struct{}

	mu      sync.Mutex
	since   time.Time
	byActor map[string]map[denial]*tally
}

func newDenials() *denials {
	return &denials{fresh: make(chan struct{}, 1), byActor: map[string]map[denial]*tally{}}
}

// note counts err if it is a denial of a caller who is known.
func (d *denials) note(v *view, operation string, err error) {
	e, ok := errors.AsType[*api.Error](err)
	if !ok || !e.Denied() || v.actor.Lineage == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	tallies := d.byActor[v.actor.Name()]
	if tallies == nil {
		tallies = map[denial]*tally{}
		d.byActor[v.actor.Name()] = tallies
	}
	key := denial{v.actor.Token.ID, operation, v.target, e.Code}
	if tallies[key] == nil && len(tallies) >= maxKinds {
		key = denial{operation: "various", code: api.CodeForbidden}
	}
	if tallies[key] == nil {
		tallies[key] = &tally{}
		select {
		case d.fresh <- struct{}{}:
		default:
		}
	}
	tallies[key].unlogged++
}

type counted struct {
	actor string
	denial
	count int
}

// due takes the denials that are new and, when the time is up, the repeats.
func (d *denials) due(now time.Time, all bool) []counted {
	d.mu.Lock()
	defer d.mu.Unlock()
	all = all || now.Sub(d.since) >= foldFor
	var out []counted
	for actor, tallies := range d.byActor {
		for key, t := range tallies {
			if t.unlogged > 0 && (all || !t.logged) {
				out = append(out, counted{actor, key, t.unlogged})
				t.logged, t.unlogged = true, 0
			} else if all {
				delete(tallies, key)
			}
		}
		if len(tallies) == 0 {
			delete(d.byActor, actor)
		}
	}
	if all {
		d.since = now
	}
	return out
}

// keep puts back what could not be logged, for the next attempt.
func (d *denials) keep(unlogged []counted) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range unlogged {
		if t := d.byActor[c.actor][c.denial]; t != nil {
			t.unlogged += c.count
		}
	}
}

func (c *Core) logDenials(ctx context.Context, all bool) error {
	const perWrite = 200
	due := c.denials.due(c.clock.Now(), all)
	for len(due) > 0 {
		some := due[:min(len(due), perWrite)]
		err := c.serverWrite(ctx, func(w *writer) error {
			for _, d := range some {
				e := entry{action: "denied", target: d.target, details: details{Operation: d.operation, Code: d.code, Count: d.count}}
				if _, err := w.logAs(d.actor, d.token, e); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			c.denials.keep(due)
			return err
		}
		due = due[len(some):]
	}
	return nil
}
