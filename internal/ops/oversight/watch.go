package oversight

import (
	"context"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// finder looks for conditions that operators should hear of.
type finder func(*engine.View) ([]condition, error)

// sighting is what held at one time, beside the operators' alerts that were then open.
type sighting struct {
	at         time.Time
	conditions []condition
	open       []policy.Alert
}

// watch keeps the operators' alerts in step with what holds now. It looks
// outside the writer, and writes only when something has changed.
func watch(finders ...finder) func(context.Context, *engine.Engine) error {
	return func(ctx context.Context, e *engine.Engine) error {
		if err := tally(ctx, e); err != nil {
			return err
		}
		seen, err := engine.Look(ctx, e, func(v *engine.View) (sighting, error) { return look(v, finders) })
		if err != nil {
			return err
		}
		news := seen.conditions
		for _, a := range seen.open {
			i := slices.IndexFunc(news, func(c condition) bool { return c.kind == a.Kind && c.key == a.Key })
			if i >= 0 && a.Current(news[i].title, news[i].lists, news[i].newest, seen.at) {
				news = slices.Delete(news, i, i+1)
			}
			if i < 0 && !a.Lingers(seen.at) {
				if err := settle(ctx, e, a.Kind, a.Key, seen.at, nil); err != nil {
					return err
				}
			}
		}
		for _, c := range news {
			if err := settle(ctx, e, c.kind, c.key, seen.at, &c); err != nil {
				return err
			}
		}
		return nil
	}
}

func look(v *engine.View, finders []finder) (sighting, error) {
	seen := sighting{at: v.Now}
	for _, find := range finders {
		found, err := find(v)
		if err != nil {
			return seen, err
		}
		for _, c := range found {
			space, err := v.Tx.Space(c.space)
			if err != nil {
				return seen, err
			}
			if !space.Ended(v.Now) { // nobody is left there to stop
				seen.conditions = append(seen.conditions, c)
			}
		}
	}
	alerts, err := v.Tx.Alerts(false, engine.Everything)
	seen.open = slices.DeleteFunc(alerts, func(a policy.Alert) bool { return a.Public() || a.OfFinding() })
	return seen, err
}

// settle raises an alert or, with no condition, ends it, unless another node has looked since.
func settle(ctx context.Context, e *engine.Engine, kind api.AlertKind, key string, looked time.Time, c *condition) error {
	return e.Write(ctx, func(w *engine.Writer) error {
		a, err := w.Tx.OpenAlert(kind, key)
		switch {
		case err != nil || a.LastAt.After(looked) || c == nil && a.ID == 0:
			return err
		case c == nil:
			return allClear(w, a)
		}
		a.LastAt = looked
		_, err = raise(w, a, *c)
		return err
	})
}
