package oversight

import (
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
)

// churn is a resource's usual rate of resets, which is worked out once a window.
type churn struct {
	usual  float64
	window api.Duration
	at     time.Time
}

func (m *Monitors) waveThreshold(w *engine.Writer, r policy.Resource) (int, error) {
	known, window := m.churn[r.Name], r.WaveWithin.Std()
	if known.window != r.WaveWithin || w.Now.Sub(known.at) >= window {
		counts, err := w.Tx.RecentResets(r.Name, w.Now.Add(-window), window, policy.RecentWindows)
		if err != nil {
			return 0, err
		}
		known = churn{policy.UsualRate(counts), r.WaveWithin, w.Now}
		m.churn[r.Name] = known
	}
	return policy.Unusual(r.WaveCount, known.usual), nil
}

// openWave gives a resource's wave, with no id if there is none. It ends one that is over.
// The wave is in the database, so every node and a restarted one go on with the same thread.
func openWave(w *engine.Writer, r policy.Resource) (policy.Alert, error) {
	a, err := w.Tx.OpenAlert(api.AlertWave, r.Name)
	if err != nil || a.ID == 0 || !r.WaveOver(a.LastAt, w.Now) {
		return a, err
	}
	return policy.Alert{Kind: a.Kind, Key: a.Key}, allClear(w, a)
}

// countReset opens a wave, or counts one more subject in it. That subject's last reset was at before.
func (m *Monitors) countReset(w *engine.Writer, r policy.Resource, before time.Time) (int64, error) {
	if r.WaveCount == 0 {
		return 0, nil
	}
	a, err := openWave(w, r)
	if err != nil {
		return 0, err
	}
	opens, count, window := a.ID == 0, a.Count, r.WaveWithin.Std()
	if !before.After(a.OpenedAt.Add(-window)) {
		count++
	}
	// Counting the window takes a while in a large wave, and once a second is enough to keep it open.
	if w.Now.Sub(a.LastAt) >= time.Second {
		recent, err := w.Tx.Resets(r.Name, w.Now.Add(-window))
		if err != nil {
			return 0, err
		}
		threshold, err := m.waveThreshold(w, r)
		if err != nil || opens && recent < threshold {
			return 0, err
		}
		if opens {
			count = recent
		}
		if recent >= threshold {
			a.LastAt = w.Now
		}
	}
	space, err := w.Tx.SpaceOf(r.Name)
	if err != nil {
		return 0, err
	}
	if a, err = raise(w, a, wave(r, space.Name, count)); err != nil || !opens || !r.WaveHold {
		return a.ID, err
	}
	return a.ID, holdForWave(w, r, a)
}

func wave(r policy.Resource, space string, count int) condition {
	where, held := "across the fleet"+inSpace(space), ""
	if r.Name != policy.Fleet(space).Name {
		where = "on " + r.Name
	}
	if r.WaveHold {
		held = " It is held until then."
	}
	return condition{
		kind: api.AlertWave, space: space, count: count, title: fmt.Sprintf("Reset wave %s: %d reset", where, count),
		body: fmt.Sprintf("%d have been reset %s, far more than usual. You may be next: save your work, and leave yourself a note. "+
			"An all-clear will follow here.%s", count, where, held),
	}
}

func holdForWave(w *engine.Writer, r policy.Resource, a policy.Alert) error {
	t, err := w.Tx.ThreadOf(a.ID)
	if err != nil {
		return err
	}
	post, err := board.Publish(w, board.Draft{
		Event: &event.HoldPlaced{}, Target: event.OnResource.Named(r.Name), ByServer: true,
		Texts:  event.Texts{event.Plain(event.TextBody, "a reset wave is under way")},
		Thread: t.Thread, Kind: api.PostHold, Quiet: true,
	})
	if err != nil {
		return err
	}
	h := r.SelfHold(a.Space, w.Now)
	h.Event, h.Thread, a.Hold = post.ID, a.ID, post.ID
	if err := govern.PutHold(w, h); err != nil {
		return err
	}
	return w.Tx.PutAlert(a)
}

func liftWaveHold(w *engine.Writer, id int64) error {
	h, err := w.Tx.Hold(id)
	if err != nil || !h.Stands(w.Now) {
		return err
	}
	return govern.LiftByServer(w, h, event.Notice("Hold %d ended with the wave.", id))
}
