package policy

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// EventReview is what a webhook asks for to hear of proposals that wait for a human. It is no action of the log's.
const EventReview = "review"

// CheckpointEvery is how often a checkpoint goes out.
const CheckpointEvery = time.Hour

// needsAPerson is what a webhook is sent unless it asks for something else.
func needsAPerson() []string {
	return []string{
		event.Group(event.Action(&event.AlertOpened{})), EventReview, event.Action(&event.AskCreated{}), event.Action(&event.AskEscalated{}),
		event.Action(&event.PostReported{}), event.Group(event.Action(&event.FreezeStarted{})),
	}
}

// Webhook is an endpoint that is sent events from the log, in order.
type Webhook struct {
	ID          int64
	URL, Secret string
	Format      api.WebhookFormat
	Events      []string
	Sent        int64     // the last event that it has taken or has no use for
	RetryAt     time.Time // no node sends to it before this
	Failures    int
	LastError   string
	Gone        bool
}

// NewWebhook reads a request for one.
func NewWebhook(in api.WebhookRequest) (Webhook, error) {
	h := Webhook{URL: strings.TrimSpace(in.URL), Format: cmp.Or(in.Format, api.FormatStandard)}
	if u, err := url.Parse(h.URL); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return h, api.Invalid("url", "must start with https:// or http://, and a host")
	}
	events, err := ParseNames("events", in.Events)
	if err != nil {
		return h, err
	}
	groups := append(event.Groups(), EventReview)
	for _, action := range events {
		if !slices.Contains(groups, event.Group(action)) {
			return h, api.Invalid("events", "must each start with one of: %s", strings.Join(groups, ", "))
		}
	}
	if h.Events = events; events == nil {
		h.Events = needsAPerson()
	}
	return h, nil
}

// Host is the part of the URL that is no secret.
func (h Webhook) Host() string {
	u, err := url.Parse(h.URL)
	if err != nil {
		return ""
	}
	return u.Host
}

// Wants reports whether the webhook asks for an event, which may be a proposal that waits for a human.
func (h Webhook) Wants(action string, awaitsHuman bool) bool {
	return slices.Contains(h.Events, action) || slices.Contains(h.Events, event.Group(action)) || awaitsHuman && slices.Contains(h.Events, EventReview)
}

// Failed gives the webhook after a failed attempt. It is tried for ever, at most five minutes apart.
func (h Webhook) Failed(why string, gone bool, now time.Time) Webhook {
	h.RetryAt = now.Add(min(time.Second<<min(h.Failures, 10), 5*time.Minute))
	h.Failures, h.LastError, h.Gone = h.Failures+1, why, gone
	return h
}
