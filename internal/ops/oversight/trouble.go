package oversight

import (
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

func startsTrouble(kind string) bool { return kind == api.SignalDown || kind == api.SignalFiring }

func bearsOnTrouble(kind string) bool {
	return startsTrouble(kind) || kind == api.SignalUp || kind == api.SignalResolved
}

// tellTrouble keeps one alert open for as long as anything on a resource is down, and gives its id.
func tellTrouble(w *engine.Writer, resource string) (int64, error) {
	a, err := w.Tx.OpenAlert(api.AlertTrouble, resource)
	if err != nil {
		return 0, err
	}
	down, err := troubles(w.View, resource)
	if err != nil || len(down) == 0 && a.ID == 0 {
		return 0, err
	}
	if len(down) == 0 {
		if err := allClear(w, a); err != nil {
			return 0, err
		}
		return 0, w.Tx.DropTroubles(resource)
	}
	space, err := w.Tx.SpaceOf(resource)
	if err != nil {
		return 0, err
	}
	c := trouble(resource, down)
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
