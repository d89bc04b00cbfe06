package oversight

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// FromMessage is the query of a message's link. It has the page offer its stops at one click, and does nothing by itself.
const FromMessage = "from=message"

// Message is an event for one webhook. Its URL is a path, without the server's address.
type Message struct {
	api.Notification
	// Incident is the same for the start of an alert or a freeze, its news and its end.
	Incident string
	// Opens and Resolves say what it does to its incident. A sample does both.
	Opens, Resolves bool

	alert api.AlertKind
}

func isSample(action string) bool { return action == event.Action(&event.WebhookTested{}) }

func ofAnAlert(action string) bool {
	return event.Group(action) == event.Group(event.Action(&event.AlertOpened{}))
}

func ofAFreeze(action string) bool {
	return event.Group(action) == event.Group(event.Action(&event.FreezeStarted{}))
}

// messageFor loads an event, and reports whether it is within a webhook's limits.
func messageFor(v *engine.View, h policy.Webhook, id int64) (m Message, admitted bool, err error) {
	e, err := v.Tx.Event(id)
	if err != nil {
		return m, false, err
	}
	a, err := alertOf(v, e)
	if err != nil {
		return m, false, err
	}
	m = Message{Notification: notification(e), Incident: incidentOf(e, a), Resolves: policy.IsAllClear(e.Action), alert: a.Kind}
	m.Opens = !m.Resolves
	m.Data.URL, m.Data.Severity = pageOf(e, a), policy.SeverityOf(e.Action, a.Kind)
	if isSample(e.Action) {
		// It is as loud as the least that the webhook will be sent.
		m.Resolves, m.Data.Severity = true, cmp.Or(h.Severity, api.SeverityInfo)
		return m, event.Target(e.Target) == event.OnWebhook.ID(h.ID), nil
	}
	on, err := isOn(v, e, a, h.Resource)
	return m, h.Admits(e.Space, on, m.Data.Severity), err
}

// alertOf gives the alert that an event opens, adds to or ends, or the zero value.
func alertOf(v *engine.View, e store.Event) (policy.Alert, error) {
	if !ofAnAlert(e.Action) {
		return policy.Alert{}, nil
	}
	_, thread := event.Target(e.Target).Split()
	id, err := strconv.ParseInt(thread, 10, 64)
	if err != nil {
		return policy.Alert{}, err
	}
	return v.Tx.Alert(id)
}

// isOn reports whether an event, which may be of the alert a, concerns a resource.
func isOn(v *engine.View, e store.Event, a policy.Alert, resource string) (bool, error) {
	switch target := event.Target(e.Target); {
	case resource == "":
		return false, nil
	case a.OfFinding():
		return policy.ResourceOfFinding(a.Key) == resource, nil
	case target == event.OnResource.Named(resource), target == event.OnRoute.Named(resource):
		return true, nil
	}
	return v.Tx.Concerns(e.ID, event.OnResource.Named(resource))
}

func incidentOf(e store.Event, a policy.Alert) string {
	switch {
	case a.ID != 0:
		return fmt.Sprint("alert/", a.ID)
	case ofAFreeze(e.Action):
		return "freeze/" + e.Space
	}
	return fmt.Sprint("event/", e.ID)
}

// notification is an event as a webhook is sent it.
func notification(e store.Event) api.Notification {
	texts := map[string]string{}
	for _, t := range e.Texts {
		texts[t.Name] = t.Body
	}
	said := strings.Trim(texts[event.TextTitle]+": "+texts[event.TextBody], ": ")
	data := api.NotificationData{
		ID: e.ID, Actor: e.Actor, Target: e.Target, Details: e.Details, Checkpoint: texts[event.TextCheckpoint],
		Summary: cmp.Or(texts[event.TextNotice], strings.TrimSpace(e.Actor+": "+e.Action+" "+e.Target)),
	}
	if ofAnAlert(e.Action) { // whose words are the server's
		data.Summary = cmp.Or(texts[event.TextTitle], said)
	} else {
		data.Text = words.Excerpt(said, 300)
	}
	return api.Notification{Type: e.Action, Timestamp: e.Time, Data: data}
}

// pageOf gives the path of the console's page on which what an event tells of can be stopped.
func pageOf(e store.Event, a policy.Alert) string {
	kind, name := event.Target(e.Target).Split()
	name = url.PathEscape(name)
	switch {
	case a.OfFinding():
		return "/findings/" + name + "?" + FromMessage
	case a.ID != 0:
		return "/alerts/" + name + "?" + FromMessage
	case ofAFreeze(e.Action) && e.Space != "":
		return "/spaces/" + e.Space
	}
	switch kind {
	case event.OnProposal, event.OnAsk, event.OnThread, event.OnPost, event.OnResource, event.OnPrincipal, event.OnSpace:
		return "/" + string(kind) + "s/" + name + "?" + FromMessage
	case event.OnRoute:
		return "/resources/" + name + "?" + FromMessage
	case event.OnLease, event.OnHold, event.OnInvite, event.OnWebhook:
		return "/" + string(kind) + "s"
	default:
		return "/log"
	}
}
