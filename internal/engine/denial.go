package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const (
	// foldFor is how long repeats of a denial are counted before the count is logged.
	foldFor = time.Minute
	// maxKinds is how many different denials of one principal are logged in that time.
	maxKinds = 20
)

type denial struct {
	token     int64
	operation string
	target    event.Target
	code      api.Code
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

// noteDenial counts err if it is a denial of a caller who is known. One who showed only a
// code is nobody yet, so the denial is the server's own record, and not the code's maker's.
func (e *Engine) noteDenial(v *View, operation string, err error) {
	problem, ok := errors.AsType[*api.Error](err)
	switch {
	case !ok || !problem.Denied():
	case v.byCode && v.Target != "":
		e.denials.note(policy.SystemName, denial{0, operation, v.Target, problem.Code})
	case !v.byCode && v.Actor.Lineage != nil:
		e.denials.note(v.Actor.Name(), denial{v.Actor.Token.ID, operation, v.Target, problem.Code})
	}
}

func (d *denials) note(actor string, key denial) {
	d.mu.Lock()
	defer d.mu.Unlock()
	tallies := d.byActor[actor]
	if tallies == nil {
		tallies = map[denial]*tally{}
		d.byActor[actor] = tallies
	}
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

func (e *Engine) logDenials(ctx context.Context, all bool) error {
	const perWrite = 200
	if !all && !e.roomForWork() { // they stay counted
		return nil
	}
	due := e.denials.due(e.Clock.Now(), all)
	for len(due) > 0 {
		some := due[:min(len(due), perWrite)]
		err := e.writeYielding(ctx, func(w *Writer) error {
			for _, d := range some {
				entry := Entry{Event: &event.Denied{Operation: d.operation, Code: d.code, Count: d.count}, Target: d.target}
				if _, err := w.append(d.actor, d.token, entry, nil); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			e.denials.keep(due)
			return err
		}
		due = due[len(some):]
	}
	return nil
}
