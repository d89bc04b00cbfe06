package oversight

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// listAlerts lists the alerts whose threads the caller can read.
var listAlerts = &engine.Op[api.ListAlertsRequest, api.AlertList, api.None]{
	Route: api.ListAlerts, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListAlertsRequest, _ api.None) (api.AlertList, error) {
		return alertsFor(v, in)
	},
}

func alertsFor(v *engine.View, in api.ListAlertsRequest) (out api.AlertList, err error) {
	out.Alerts, out.Next, err = engine.List[policy.Alert, api.Alert]{
		Fetch: func(w store.Window) ([]policy.Alert, error) { return v.Tx.Alerts(in.All, w) },
		ID:    func(a policy.Alert) int64 { return a.ID },
		Keep:  func(a policy.Alert) (bool, error) { return seesAlert(v, a) },
		Show:  engine.Always(showAlert),
	}.Page(in.Page)
	return out, err
}

func seesAlert(v *engine.View, a policy.Alert) (bool, error) {
	t, err := v.Tx.ThreadOf(a.ID)
	if err != nil {
		return false, err
	}
	return board.Readable(v, t.Thread)
}

func showAlert(a policy.Alert) api.Alert {
	out := api.Alert{ID: a.ID, Kind: a.Kind, Title: a.Title, Space: a.Space, Count: a.Count, OpenedAt: a.OpenedAt, ClosedAt: a.ClosedAt}
	if a.Public() {
		out.Resource = strings.Join(a.Resources(), "")
	}
	if a.OfFinding() {
		out.Resource = policy.ResourceOfFinding(a.Key)
	}
	return out
}

// condition is something that holds now, in the server's own words.
type condition struct {
	kind        api.AlertKind
	key, space  string
	count       int
	title, body string
	newest      int64    // the latest evidence, where more of it is worth telling again
	lists       []int64  // the newest of the proposals or asks that it is about
	step        api.Step // leads to the evidence; an all-clear has none
	also        []string // who is told besides the people in charge
}

func (c condition) texts() event.Texts {
	texts := event.Texts{event.Plain(event.TextTitle, c.title), event.Plain(event.TextBody, c.body)}
	if c.step.Operation != "" {
		texts = append(texts, event.Next(c.step, "See the evidence with"))
	}
	return texts
}

// raise opens the one thread about a condition, or brings a's first post up to date.
func raise(w *engine.Writer, a policy.Alert, c condition) (_ policy.Alert, err error) {
	c.step = evidenceOf(policy.Alert{ID: cmp.Or(a.ID, w.NextID()), Kind: c.kind})
	switch retell := a.Retell(c.newest, w.Now); {
	case a.ID == 0:
		a.Space = c.space
		a.OpenedAt, a.ToldAt, a.Newest = w.Now, w.Now, c.newest
		a.ID, err = postAlert(w, a, details(a, c), c)
	case retell:
		a.ToldAt, a.Newest = w.Now, c.newest
		err = tellAgain(w, a, c)
	case a.Title != c.title || a.Count != c.count:
		err = update(w, a, c)
	}
	if err != nil {
		return a, err
	}
	a.Count, a.Title, a.Lists = c.count, c.title, c.lists
	return a, w.Tx.PutAlert(a)
}

func evidenceOf(a policy.Alert) api.Step {
	if a.OfFinding() {
		return next.ReadFinding(a.ID)
	}
	return next.ReadAlert(a.ID)
}

// KeepAlert is for an alert that another feature keeps. It opens it, or brings it up to date with a's count. Its readers
// are told again if there is news, or now and then if the count has doubled. It gives the alert with its id.
func KeepAlert(w *engine.Writer, a policy.Alert, title, body string, news bool) (policy.Alert, error) {
	if news {
		a.ToldAt, a.Newest = time.Time{}, 0
	}
	a.LastAt, a.ClosedAt = w.Now, time.Time{}
	return raise(w, a, condition{kind: a.Kind, key: a.Key, space: a.Space, count: a.Count, title: title, body: body, newest: int64(bits.Len(uint(a.Count)))})
}

// update edits an alert's first post, which wakes nobody.
func update(w *engine.Writer, a policy.Alert, c condition) error {
	return board.Edit(w, a.ID, "", engine.Entry{Event: &event.PostEdited{Alert: c.kind, Count: c.count}, Texts: c.texts(), ByServer: true, Space: a.Space})
}

func tellAgain(w *engine.Writer, a policy.Alert, c condition) error {
	if err := update(w, a, c); err != nil {
		return err
	}
	_, err := postAlert(w, a, (*event.AlertGrew)(details(a, c)), c)
	return err
}

func details(a policy.Alert, c condition) *event.AlertOpened {
	return &event.AlertOpened{Kind: c.kind, Count: c.count, Resources: a.Resources()}
}

// postAlert posts in an alert's thread, or starts it: on the alerts board for all, or directly to the people in charge.
func postAlert(w *engine.Writer, a policy.Alert, e event.Post, c condition) (int64, error) {
	d := board.Draft{Event: e, Texts: c.texts(), ByServer: true, Kind: api.PostAlert}
	if a.Public() {
		d.Thread, d.ToAll = policy.Thread{Board: policy.Within(a.Space, policy.Alerts), Resources: a.Resources()}, api.ItemAlert
	} else {
		told, err := toldOf(w.View, a)
		if err != nil {
			return 0, err
		}
		d.Thread, d.To = policy.Thread{Members: c.also, Space: a.Space}, policy.Recipients(api.ItemAlert, append(told, c.also...)...)
	}
	if a.ID != 0 {
		t, err := w.Tx.ThreadOf(a.ID)
		if err != nil {
			return 0, err
		}
		d.Thread = t.Thread
	}
	post, err := board.Publish(w, d)
	return post.ID, err
}

// toldOf gives who hears of an alert: its space's stewards first, and the operators too once it has gone to them.
func toldOf(v *engine.View, a policy.Alert) ([]string, error) {
	first, err := v.FirstInCharge(a.Space)
	if err != nil || !a.Escalated {
		return first, err
	}
	operators, err := v.OperatorNames()
	return append(first, operators...), err
}

func alertsLeftOpen(v *engine.View) ([]policy.Alert, error) {
	open, err := v.Tx.Alerts(false, engine.Everything)
	due := slices.DeleteFunc(open, func(a policy.Alert) bool { return !a.GoesToOperators(v.Now, v.Engine.Limits.AskEscalation) })
	return due[:min(len(due), engine.DueAtOnce)], err
}

// escalateAlert passes to the operators an alert that a space's stewards have not ended.
func escalateAlert(w *engine.Writer, a policy.Alert) error {
	a.Escalated = true
	stewards, err := w.Stewards(a.Space)
	if err != nil {
		return err
	}
	if len(stewards) > 0 { // or the operators have had it from the start
		c := condition{kind: a.Kind, count: a.Count, title: a.Title, step: evidenceOf(a)}
		c.body = fmt.Sprintf("This alert of %s is still open after %s, and goes to the operators.", a.Space, api.Duration(w.Engine.Limits.AskEscalation))
		if _, err := postAlert(w, a, (*event.AlertGrew)(details(a, c)), c); err != nil {
			return err
		}
	}
	return w.Tx.PutAlert(a)
}

// allClear ends an alert, and the hold that it placed.
func allClear(w *engine.Writer, a policy.Alert) error {
	if a.Hold != 0 {
		if err := liftWaveHold(w, a.Hold); err != nil {
			return err
		}
	}
	return EndAlert(w, a, "All clear. This is over: "+a.Title)
}

// EndAlert ends an alert with some words of the server's.
func EndAlert(w *engine.Writer, a policy.Alert, body string) error {
	over := condition{kind: a.Kind, count: a.Count, body: body}
	if _, err := postAlert(w, a, (*event.AlertClosed)(details(a, over)), over); err != nil {
		return err
	}
	a.ClosedAt = w.Now
	return w.Tx.PutAlert(a)
}

// alertSince tells the reader of an alert that it has had its all-clear.
func alertSince[E event.Event](v *engine.View, p *api.Post, _ E) error {
	a, err := v.Tx.Alert(p.Thread)
	if err == nil && !a.ClosedAt.IsZero() {
		p.Now = "It had its all-clear at " + words.When(a.ClosedAt, v.Now) + "."
	}
	return err
}
