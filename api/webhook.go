package api

import (
	"encoding/json"
	"time"
)

// WebhookFormat is the shape of what a webhook sends.
type WebhookFormat string

// The formats.
const (
	FormatStandard  WebhookFormat = "standard"
	FormatSlack     WebhookFormat = "slack"
	FormatNtfy      WebhookFormat = "ntfy"
	FormatPagerDuty WebhookFormat = "pagerduty"
)

// Severity is how urgently an event needs a person.
type Severity string

// The severities, from the lowest.
const (
	SeverityInfo     Severity = "info"
	SeverityWarning  Severity = "warning"
	SeverityCritical Severity = "critical"
)

// WebhookRequest has events sent to a URL, from now on.
type WebhookRequest struct {
	URL      string        `json:"url" maxLength:"2000"`
	Format   WebhookFormat `json:"format,omitempty" enum:"standard,slack,ntfy,pagerduty" doc:"standard unless set."`
	Events   []string      `json:"events,omitempty" maxItems:"50" doc:"Log actions or what comes before their dot, review, or checkpoint. What needs a person, unless set."`
	Key      string        `json:"key,omitempty" maxLength:"200" doc:"PagerDuty's routing key, or an access token for ntfy. It is never shown."`
	Space    string        `json:"space,omitempty" doc:"Send only the events of this space."`
	Resource string        `json:"resource,omitempty" doc:"Send only the events that concern this resource."`
	Severity Severity      `json:"severity,omitempty" enum:"info,warning,critical" doc:"Send only the events that are at least this severe."`
}

// Webhook is an endpoint, and how its deliveries stand.
type Webhook struct {
	ID        int64         `json:"id"`
	Host      string        `json:"host" doc:"The rest of the URL may be a secret, and is never shown."`
	Format    WebhookFormat `json:"format"`
	Events    []string      `json:"events"`
	Secret    string        `json:"secret,omitempty" doc:"Checks its signatures. Shown when it is made."`
	Failures  int           `json:"failures" doc:"In a row."`
	LastError string        `json:"last_error,omitempty"`
	Gone      bool          `json:"gone,omitempty" doc:"It answered 410, and gets nothing more."`
	Space     string        `json:"space,omitempty"`
	Resource  string        `json:"resource,omitempty"`
	Severity  Severity      `json:"severity,omitempty"`
	SetAside  []int64       `json:"set_aside,omitempty" doc:"The latest 20 events that it kept refusing, and will not be sent again."`
}

// WebhookTestRequest has a sample sent to a webhook, after the messages that wait for it.
type WebhookTestRequest struct {
	ID   int64    `json:"id" minimum:"1"`
	Wait Duration `json:"wait,omitempty" doc:"How long to wait for the endpoint's answer."`
}

// WebhookTest is what has become of a sample message.
type WebhookTest struct {
	Event     int64  `json:"event" doc:"The sample's id in the log."`
	Delivered bool   `json:"delivered"`
	Error     string `json:"error,omitempty" doc:"Why the endpoint's last try failed. Without one, a sample that is not delivered still waits its turn."`
}

// WebhookList is every webhook.
type WebhookList struct {
	Webhooks []Webhook `json:"webhooks"`
}

// Notification is the body of a webhook in the standard format.
type Notification struct {
	Type      string           `json:"type" doc:"The event's action."`
	Timestamp time.Time        `json:"timestamp"`
	Data      NotificationData `json:"data"`
}

// NotificationData is an event, with excerpts of its texts.
type NotificationData struct {
	ID         int64           `json:"id"`
	Actor      string          `json:"actor"`
	Target     string          `json:"target,omitempty"`
	Details    json.RawMessage `json:"details"`
	Summary    string          `json:"summary" doc:"In the server's words."`
	Text       string          `json:"text,omitempty" doc:"In the actor's words, and not to be trusted."`
	URL        string          `json:"url" doc:"The console's page for it."`
	Severity   Severity        `json:"severity,omitempty"`
	Checkpoint string          `json:"checkpoint,omitempty"`
}

// The routes for webhooks, which are for operators.
var (
	CreateWebhook = Route[WebhookRequest, Webhook]{"create-webhook", "POST", "/v1/webhooks", "Send events to a URL"}
	ListWebhooks  = Route[None, WebhookList]{"list-webhooks", "GET", "/v1/webhooks", "List webhooks"}
	TestWebhook   = Route[WebhookTestRequest, WebhookTest]{"test-webhook", "POST", "/v1/webhooks/{id}/test", "Send a webhook a sample"}
	DeleteWebhook = Route[ByID, WebhookList]{"delete-webhook", "DELETE", "/v1/webhooks/{id}", "Remove a webhook"}
)
