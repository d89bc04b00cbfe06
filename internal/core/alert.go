package core

import (
	"cmp"
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// finding is a condition that holds now, in the server's own words. The body says where the evidence is.
type finding struct {
	kind        api.AlertKind
	key         string
	count       int
	title, body string
	newest      int64    // the latest evidence, where more of it is worth telling again
	also        []string // who is told besides the operators
}

func (f finding) entry(action string) entry {
	return entry{
		system: true, action: action, details: details{Alert: f.kind, Count: f.count},
		texts: []text{{name: store.TextTitle, body: f.title}, {name: store.TextBody, body: f.body}},
	}
}

// raise opens the one thread about a finding, or brings a's first post up to date without waking anyone.
func (w *writer) raise(a policy.Alert, f finding) (_ policy.Alert, err error) {
	switch {
	case a.ID == 0:
		a.OpenedAt, a.ToldAt, a.Newest = w.now, w.now, f.newest
		a.ID, err = w.postAlert(a, f.entry("alert.open"), f.also)
	case a.Title != f.title || a.Count != f.count || a.Retell(f.newest, w.now):
		_, err = w.edit(a.ID, f.entry(""))
		if err == nil && a.Retell(f.newest, w.now) {
			a.ToldAt, a.Newest = w.now, f.newest
			_, err = w.postAlert(a, f.entry("alert.grow"), f.also)
		}
	}
	a.Count, a.Title = f.count, f.title
	return a, cmp.Or(err, w.tx.PutAlert(a))
}

// postAlert posts in an alert's thread, or starts it: on the alerts board for all, or directly to the operators.
func (w *writer) postAlert(a policy.Alert, e entry, also []string) (int64, error) {
	d := draft{entry: e, kind: api.PostAlert}
	if a.Public() {
		d.thread.Board, d.toAll = policy.Alerts, api.ItemAlert
		if a.Key != "" {
			d.thread.Resources, d.details.Resources = []string{a.Key}, []string{a.Key}
		}
	} else {
		operators, err := w.operatorNames()
		if err != nil {
			return 0, err
		}
		d.thread.Members, d.to = also, recipients(api.ItemAlert, append(operators, also...)...)
	}
	if a.ID != 0 {
		t, err := w.tx.ThreadOf(a.ID)
		if d.thread = t.Thread; err != nil {
			return 0, err
		}
	}
	post, err := w.publish(d)
	return post.ID, err
}

// allClear ends an alert, and the hold that it placed.
func (w *writer) allClear(a policy.Alert) error {
	if a.Hold != 0 {
		h, err := w.tx.Hold(a.Hold)
		if err == nil && h.Stands(w.now) {
			_, err = w.lift(h, entry{system: true, texts: []text{notice("Hold %d ended with the wave.", h.Event)}})
		}
		if err != nil {
			return err
		}
	}
	a.ClosedAt = w.now
	f := finding{kind: a.Kind, count: a.Count, body: "All clear. This is over: " + a.Title}
	_, err := w.postAlert(a, f.entry("alert.close"), nil)
	return cmp.Or(err, w.tx.PutAlert(a))
}

func showAlert(a policy.Alert) (api.Alert, error) {
	out := api.Alert{ID: a.ID, Kind: a.Kind, Title: a.Title, Count: a.Count, OpenedAt: a.OpenedAt, ClosedAt: a.ClosedAt}
	if a.Public() {
		out.Resource = a.Key
	}
	return out, nil
}

// ListAlerts lists the alerts whose threads the caller can read.
func (c *Core) ListAlerts(ctx context.Context, call Call, in api.ListAlertsRequest) (api.AlertList, error) {
	return read(ctx, c, call, api.ListAlerts.Name, func(v *view) (api.AlertList, error) { return v.listAlerts(in) })
}

func (v *view) listAlerts(in api.ListAlertsRequest) (out api.AlertList, err error) {
	out.Alerts, out.Next, err = pageOf(source[policy.Alert]{
		fetch: func(w store.Window) ([]policy.Alert, error) { return v.tx.Alerts(in.All, w) },
		id:    func(a policy.Alert) int64 { return a.ID },
		keep: func(a policy.Alert) (bool, error) {
			t, err := v.tx.ThreadOf(a.ID)
			if err != nil {
				return false, err
			}
			return v.readable(t.Thread)
		},
	}, in.Page, showAlert)
	return out, err
}
