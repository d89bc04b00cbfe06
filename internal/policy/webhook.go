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
// PagerDuty gets only what has an all-clear, so that each of its incidents is resolved.
func needsAPerson(format api.WebhookFormat) []string {
	alerts, freezes := event.Group(event.Action(&event.AlertOpened{})), event.Group(event.Action(&event.FreezeStarted{}))
	if format == api.FormatPagerDuty {
		return []string{alerts, freezes}
	}
	return []string{alerts, EventReview, event.Action(&event.AskCreated{}), event.Action(&event.AskEscalated{}), event.Action(&event.PostReported{}), freezes}
}

// Webhook is an endpoint that is sent events from the log, in order.
type Webhook struct {
	ID               int64
	URL, Secret, Key string
	Format           api.WebhookFormat
	Events           []string
	Space, Resource  string
	Severity         api.Severity

	Sent       int64     // the last event that it has taken, has refused for good or has no use for
	Delivered  int64     // the last that it has taken
	Testing    int64     // a sample whose fate somebody waits to hear
	BusyUntil  time.Time // a node is sending to it, or its service allows no message yet
	RetryAt    time.Time // the end of the pause after a failure
	Failures   int       // in a row
	Refusals   int       // of the next event
	LastError  string
	Gone       bool
	SetAside   []int64 // the latest events that it kept refusing, oldest first
	SetAsideAt time.Time
}

// NewWebhook reads a request for one. No error repeats the URL or the key.
func NewWebhook(in api.WebhookRequest) (h Webhook, err error) {
	h = Webhook{URL: strings.TrimSpace(in.URL), Key: strings.TrimSpace(in.Key), Format: cmp.Or(in.Format, api.FormatStandard), Severity: in.Severity}
	if err := h.checkURL(); err != nil {
		return h, err
	}
	if err := h.checkKey(); err != nil {
		return h, err
	}
	if h.Space, err = ParseSpaceName("space", in.Space); err != nil {
		return h, err
	}
	if h.Resource, err = ParseFilter("resource", in.Resource); err != nil {
		return h, err
	}
	if h.Events, err = ParseNames("events", in.Events); err != nil {
		return h, err
	}
	groups := append(event.Groups(), EventReview)
	for _, action := range h.Events {
		if !slices.Contains(groups, event.Group(action)) {
			return h, api.Invalid("events", "must each start with one of: %s", strings.Join(groups, ", "))
		}
	}
	if h.Events == nil {
		h.Events = needsAPerson(h.Format)
	}
	return h, nil
}

func (h Webhook) checkURL() error {
	u, err := url.Parse(h.URL)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" {
		return api.Invalid("url", "must start with https:// or http://, and a host")
	}
	if h.Format == api.FormatNtfy && strings.Trim(u.Path, "/") == "" {
		return api.Invalid("url", "must end in the name of an ntfy topic")
	}
	return nil
}

func (h Webhook) checkKey() error {
	const routingKeyLength = 32
	switch {
	case strings.ContainsFunc(h.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return api.Invalid("key", "must be one word of ASCII characters")
	case h.Format == api.FormatPagerDuty && len(h.Key) != routingKeyLength:
		return api.Invalid("key", "must be the %d characters of an integration key for PagerDuty's Events API v2", routingKeyLength)
	case h.Format != api.FormatPagerDuty && h.Format != api.FormatNtfy && h.Key != "":
		return api.Invalid("key", "is only for ntfy and PagerDuty")
	}
	return nil
}

// Host is the part of the URL that is no secret.
func (h Webhook) Host() string {
	u, err := url.Parse(h.URL)
	if err != nil {
		return ""
	}
	return u.Host
}

// Wants reports whether the webhook asks for an action, which may be a proposal that waits for a human.
func (h Webhook) Wants(action string, awaitsHuman bool) bool {
	return h.names(action) || awaitsHuman && slices.Contains(h.Events, EventReview) || h.resolves(action)
}

func (h Webhook) names(action string) bool {
	return slices.Contains(h.Events, action) || slices.Contains(h.Events, event.Group(action))
}

// IsAllClear reports whether an action ends an alert or a freeze.
func IsAllClear(action string) bool {
	return action == event.Action(&event.AlertClosed{}) || action == event.Action(&event.FreezeEnded{})
}

// resolves reports whether an action ends an incident that the webhook may have opened in PagerDuty.
func (h Webhook) resolves(action string) bool {
	if h.Format != api.FormatPagerDuty {
		return false
	}
	switch action {
	case event.Action(&event.AlertClosed{}):
		return h.names(event.Action(&event.AlertOpened{})) || h.names(event.Action(&event.AlertGrew{}))
	case event.Action(&event.FreezeEnded{}):
		return h.names(event.Action(&event.FreezeStarted{}))
	}
	return false
}

// Admits reports whether an event is within the webhook's limits.
func (h Webhook) Admits(space string, onItsResource bool, severity api.Severity) bool {
	order := []api.Severity{api.SeverityInfo, api.SeverityWarning, api.SeverityCritical}
	return (h.Space == "" || h.Space == space) && (h.Resource == "" || onItsResource) && slices.Index(order, severity) >= slices.Index(order, h.Severity)
}

// SeverityOf gives the severity of an event, which may be of an alert. An all-clear
// has that of what it ends, so that it reaches all who heard of the start.
func SeverityOf(action string, alert api.AlertKind) api.Severity {
	critical := []api.AlertKind{api.AlertWave, api.AlertTrouble, api.AlertInterrupted, api.AlertLowDisk, api.AlertSharedDrop, api.AlertNamesAsMessages}
	warnings := []string{event.Action(&event.AskEscalated{}), event.Action(&event.PostReported{}), event.Action(&event.TokenLeaked{})}
	switch {
	case slices.Contains(critical, alert), event.Group(action) == event.Group(event.Action(&event.FreezeStarted{})):
		return api.SeverityCritical
	case alert != "", slices.Contains(warnings, action):
		return api.SeverityWarning
	}
	return api.SeverityInfo
}
