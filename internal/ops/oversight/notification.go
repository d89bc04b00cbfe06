package oversight

import (
	"cmp"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

// notification is an event as a webhook is sent it.
func notification(e store.Event) api.Notification {
	texts := map[string]string{}
	for _, t := range e.Texts {
		texts[t.Name] = t.Body
	}
	said := strings.Trim(texts[event.TextTitle]+": "+texts[event.TextBody], ": ")
	data := api.NotificationData{
		ID: e.ID, Actor: e.Actor, Target: e.Target, Details: e.Details, URL: pageOf(e), Checkpoint: texts[event.TextCheckpoint],
		Summary: cmp.Or(texts[event.TextNotice], strings.TrimSpace(e.Actor+": "+e.Action+" "+e.Target)),
	}
	if event.Group(e.Action) == event.Group(event.Action(&event.AlertOpened{})) { // whose words are the server's
		data.Summary = cmp.Or(texts[event.TextTitle], said)
	} else {
		data.Text = words.Excerpt(said, 300)
	}
	return api.Notification{Type: e.Action, Timestamp: e.Time, Data: data}
}

// pageOf gives the path of the console's page about an event.
func pageOf(e store.Event) string {
	if e.Action == event.Action(&event.PostReported{}) {
		return "/moderation"
	}
	switch kind, name := event.Target(e.Target).Split(); kind {
	case event.OnProposal, event.OnAsk, event.OnThread, event.OnResource:
		return "/" + string(kind) + "s/" + name
	default:
		return "/log"
	}
}
