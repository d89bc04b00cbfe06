package core

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// churn is a resource's usual rate of resets, which is worked out once a window. Only the writer touches it.
type churn struct {
	usual  float64
	window api.Duration
	at     time.Time
}

func (w *writer) waveThreshold(r policy.Resource) (int, error) {
	known, window := w.core.churn[r.Name], r.WaveWithin.Std()
	if known.window != r.WaveWithin || w.now.Sub(known.at) >= window {
		counts, err := w.tx.RecentResets(r.Name, w.now.Add(-window), window, policy.RecentWindows)
		if err != nil {
			return 0, err
		}
		known = churn{policy.UsualRate(counts), r.WaveWithin, w.now}
		w.core.churn[r.Name] = known
	}
	return policy.Unusual(r.WaveCount, known.usual), nil
}

// countReset opens a wave, or counts one more subject in it. That subject's last reset was at before.
// The wave is in the database, so every node and a restarted one go on with the same thread.
func (w *writer) countReset(r policy.Resource, before time.Time) (int64, error) {
	a, err := w.tx.OpenAlert(api.AlertWave, r.Name)
	if err != nil || r.WaveCount == 0 {
		return 0, err
	}
	if a.ID != 0 && r.WaveOver(a.LastAt, w.now) {
		if err := w.allClear(a); err != nil {
			return 0, err
		}
		a = policy.Alert{Kind: a.Kind, Key: a.Key}
	}
	count, window := a.Count, r.WaveWithin.Std()
	if !before.After(a.OpenedAt.Add(-window)) {
		count++
	}
	// Counting the window takes a while in a large wave, and once a second is enough to keep it open.
	if w.now.Sub(a.LastAt) >= time.Second {
		recent, err := w.tx.Resets(r.Name, w.now.Add(-window))
		threshold, thresholdErr := w.waveThreshold(r)
		switch err := cmp.Or(err, thresholdErr); {
		case err != nil || recent < threshold && a.ID == 0:
			return 0, err
		case a.ID == 0:
			count, a.LastAt = recent, w.now
		case recent >= threshold:
			a.LastAt = w.now
		}
	}
	opens := a.ID == 0
	if a, err = w.raise(a, waveFinding(r, count)); err != nil || !opens || !r.WaveHold {
		return a.ID, err
	}
	return a.ID, w.holdForWave(r, a)
}

func waveFinding(r policy.Resource, count int) finding {
	where, held := "across the fleet", ""
	if r.Name != "" {
		where = "on " + r.Name
	}
	if r.WaveHold {
		held = " It is held until then."
	}
	return finding{
		kind: api.AlertWave, count: count, title: fmt.Sprintf("Reset wave %s: %d reset", where, count),
		body: fmt.Sprintf("%d have been reset %s, far more than usual. You may be next: save your work, and leave yourself a note. "+
			"An all-clear will follow here.%s\n\nEvidence: `commons signals %s`", count, where, held, r.Name),
	}
}

func (w *writer) holdForWave(r policy.Resource, a policy.Alert) error {
	t, err := w.tx.ThreadOf(a.ID)
	if err != nil {
		return err
	}
	post, err := w.publish(draft{
		entry:  entry{system: true, action: "hold.place", target: target("resource", r.Name), texts: []text{{name: store.TextBody, body: "a reset wave is under way"}}},
		thread: t.Thread, kind: api.PostHold, quiet: true,
	})
	h := r.SelfHold(w.now)
	h.Event, h.Thread, a.Hold = post.ID, a.ID, post.ID
	return cmp.Or(err, w.putHold(h), w.tx.PutAlert(a))
}

func (v *view) resourceOrFleet(name string) (policy.Resource, error) {
	if name == "" {
		return policy.Fleet, nil
	}
	return v.tx.Resource(name)
}

// clearSignalAlerts gives the all-clear for waves that have passed, and for trouble that nobody has spoken of for a day.
func (c *Core) clearSignalAlerts(ctx context.Context) error {
	return sweep(ctx, c, func(v *view) (over []policy.Alert, err error) {
		open, err := v.tx.Alerts(false, everything)
		for _, a := range open {
			var ended bool
			var lookErr error
			switch a.Kind {
			case api.AlertWave:
				var r policy.Resource
				r, lookErr = v.resourceOrFleet(a.Key)
				ended = r.WaveOver(a.LastAt, v.now)
			case api.AlertTrouble:
				var down []string
				down, lookErr = v.tx.Troubles(a.Key, v.now.Add(-policy.TroubleKeptFor))
				ended = len(down) == 0
			}
			if err = cmp.Or(err, lookErr); ended {
				over = append(over, a)
			}
		}
		return over, err
	}, (*writer).allClear)
}
