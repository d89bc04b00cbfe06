package oversight

import (
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// setTrouble records that a signal's subject is down, or with the zero time that
// it is not, and keeps one alert open for as long as anything on its resource is.
func setTrouble(w *engine.Writer, s api.Signal, since time.Time) (int64, error) {
	if err := w.Tx.SetTrouble(s.Resource, s.Subject, since); err != nil {
		return 0, err
	}
	a, err := w.Tx.OpenAlert(api.AlertTrouble, s.Resource)
	if err != nil {
		return 0, err
	}
	down, err := troubles(w.View, s.Resource)
	if err != nil || len(down) == 0 && a.ID == 0 {
		return 0, err
	}
	if len(down) == 0 {
		if err := allClear(w, a); err != nil {
			return 0, err
		}
		return 0, w.Tx.DropTroubles(s.Resource)
	}
	space, err := w.Tx.SpaceOf(s.Resource)
	if err != nil {
		return 0, err
	}
	c := trouble(s.Resource, down)
	a.LastAt, c.space = w.Now, space.Name
	a, err = raise(w, a, c)
	return a.ID, err
}

func troubles(v *engine.View, resource string) ([]string, error) {
	return v.Tx.Troubles(resource, v.Now.Add(-policy.TroubleKeptFor))
}

func trouble(resource string, down []string) condition {
	for i, subject := range down[:min(len(down), 5)] { // the rest are only counted
		down[i] = policy.Label(subject)
	}
	return condition{
		kind: api.AlertTrouble, count: len(down), title: fmt.Sprintf("Trouble on %s: %d down or firing", resource, len(down)),
		body: fmt.Sprintf("A monitor reports trouble with %s. Work on %s may fail.", words.List(down, "and"), resource),
	}
}

// signalAlertsOver gives the waves that have passed, and trouble that nobody has spoken of for a day.
func signalAlertsOver(v *engine.View) (over []policy.Alert, err error) {
	open, err := v.Tx.Alerts(false, engine.Everything)
	if err != nil {
		return nil, err
	}
	for _, a := range open {
		ended, err := hasEnded(v, a)
		if err != nil {
			return nil, err
		}
		if ended {
			over = append(over, a)
		}
	}
	return over, nil
}

func hasEnded(v *engine.View, a policy.Alert) (bool, error) {
	switch a.Kind {
	case api.AlertWave:
		r, err := resourceOrFleet(v, a.Key)
		return r.WaveOver(a.LastAt, v.Now), err
	case api.AlertTrouble:
		down, err := troubles(v, a.Key)
		return len(down) == 0, err
	default:
		return false, nil
	}
}
