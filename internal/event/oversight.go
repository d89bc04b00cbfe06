package event

import (
	"example.org/commons/api"
)

func init() {
	declare(&Denied{}, "denied")
	declare(&HeartbeatPromised{}, "principal.heartbeat")
	declare(&AlertOpened{}, "alert.open")
	declare(&AlertGrew{}, "alert.grow")
	declare(&AlertClosed{}, "alert.close")
	declare(&WebhookCreated{}, "webhook.create")
	declare(&WebhookTested{}, "webhook.test")
	declare(&WebhookDeleted{}, "webhook.delete")
	declare(&CheckpointPublished{}, "checkpoint.publish")
	declare(&BackupTaken{}, "backup.take")
	declare(&LogRestored{}, "log.restore")
	declare(&RestoreExplained{}, "log.warn")
}

// Denied counts a caller's refusals of one kind.
type Denied struct {
	fact
	Operation string   `json:"operation,omitempty"`
	Code      api.Code `json:"code,omitempty"`
	Count     int      `json:"count,omitempty"`
}

// HeartbeatPromised is a promise to keep calling, or its withdrawal.
type HeartbeatPromised struct {
	fact
	Every api.Duration `json:"duration,omitempty"`
}

// AlertOpened starts the thread about a condition.
type AlertOpened struct {
	Posted
	Kind      api.AlertKind `json:"alert,omitempty"`
	Resources []string      `json:"resources,omitempty"`
	Count     int           `json:"count,omitempty"`
}

// AlertGrew tells an alert's readers of new evidence.
type AlertGrew AlertOpened

// AlertClosed is the all-clear.
type AlertClosed AlertOpened

// WebhookCreated has only the host of a webhook's URL, whose path may be a secret.
type WebhookCreated struct {
	fact
	Host   string   `json:"host,omitempty"`
	Events []string `json:"events,omitempty"`
}

// WebhookTested is a sample, which only the webhook that is its target is sent.
type WebhookTested struct{ fact }

// WebhookDeleted removes a webhook.
type WebhookDeleted struct{ fact }

// CheckpointPublished has a signed checkpoint as its text, for webhooks to carry off.
type CheckpointPublished struct{ fact }

// BackupTaken records that an operator began a backup.
type BackupTaken struct{ fact }

// LogRestored begins a new log on restored data.
type LogRestored struct {
	fact
	Earlier string `json:"origin,omitempty"` // the name of the log that it continues
}

// RestoreExplained tells the operators what a restore has lost.
type RestoreExplained struct{ Posted }
