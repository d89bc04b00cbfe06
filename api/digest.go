package api

import "time"

// AlertKind says what an alert is about.
type AlertKind string

// Alerts for all who can read the alerts board and the resource.
const (
	AlertWave    AlertKind = "wave"
	AlertTrouble AlertKind = "trouble"
)

// Alerts for operators.
const (
	AlertSilentMonitor AlertKind = "silent_monitor"
	AlertPostSurge     AlertKind = "post_surge"
	AlertAgentSurge    AlertKind = "agent_surge"
	AlertRetries       AlertKind = "retries"
	AlertRefiling      AlertKind = "refiling"
	AlertInterrupted   AlertKind = "interrupted"
	AlertReviews       AlertKind = "reviews_waiting"
	AlertAsks          AlertKind = "asks_waiting"
	AlertLeftOut       AlertKind = "left_out"
	AlertLowDisk       AlertKind = "low_disk"
	AlertWebhook       AlertKind = "failing_webhook"
)

// Alert is a condition that the server keeps one thread about. It shares the thread's id.
type Alert struct {
	ID       int64     `json:"id"`
	Kind     AlertKind `json:"kind"`
	Title    string    `json:"title"`
	Resource string    `json:"resource,omitempty"`
	Space    string    `json:"space,omitempty"`
	Count    int       `json:"count"`
	OpenedAt time.Time `json:"opened_at"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
}

// AlertDetail is an alert with what it is about. Each list stops at 50, and count tells how many there are.
type AlertDetail struct {
	Alert
	Subjects  []Subject `json:"subjects,omitempty" doc:"What a wave has reset, what is or was in trouble, or what was left out; the latest first."`
	Hold      *Hold     `json:"hold,omitempty" doc:"The one that a wave has placed."`
	Monitor   string    `json:"monitor,omitempty" doc:"The one that has fallen silent."`
	Families  []Share   `json:"families,omitempty" doc:"The one that keeps trying the gate, or those with the most of a surge's latest 2,000 posts or new agents."`
	Proposals []int64   `json:"proposals,omitempty" doc:"Newest first."`
	Asks      []int64   `json:"asks,omitempty" doc:"Newest first."`
}

// Subject is the signal that makes something a part of an alert.
type Subject struct {
	Signal
	Principal bool `json:"principal,omitempty" doc:"The subject is a principal's name."`
}

// Share is a family's part in an alert.
type Share struct {
	Family string         `json:"family"`
	Count  int            `json:"count"`
	State  PrincipalState `json:"state"`
}

// ListAlertsRequest filters the alerts.
type ListAlertsRequest struct {
	All bool `json:"all,omitempty" doc:"Include those that have had their all-clear."`
	Page
}

// AlertList is a page of alerts, newest first.
type AlertList struct {
	Alerts []Alert `json:"alerts"`
	Next
}

// DigestRequest names a period that ends now.
type DigestRequest struct {
	Period Duration `json:"period,omitempty" doc:"24h unless set; at most 45d."`
}

// Tally is how often something happened in the period, and in the one before.
type Tally struct {
	What   string `json:"what"`
	Count  int    `json:"count"`
	Before int    `json:"before"`
}

// Digest sums up a period, and what waits at its end.
type Digest struct {
	Space       string    `json:"space,omitempty" doc:"It covers only this space."`
	Since       time.Time `json:"since"`
	Until       time.Time `json:"until"`
	Stories     []Story   `json:"stories,omitempty" doc:"What was finished, failed, stopped and decided."`
	Activity    []Tally   `json:"activity"`
	MostDenied  []Tally   `json:"most_denied" doc:"The five families that the gate refused most."`
	Alerts      []Alert   `json:"alerts" doc:"Open, or opened in the period; at most 10."`
	Frozen      bool      `json:"frozen"`
	Running     int       `json:"running" doc:"Live leases that no hold or freeze stops."`
	Holds       int       `json:"holds" doc:"Those that stand, and maintenance that has yet to start."`
	Reviews     int       `json:"reviews" doc:"Proposals that wait for an approval."`
	Interrupted int       `json:"interrupted"`
	Asks        int       `json:"asks"`
	Reported    int       `json:"reported"`
	Traffic     Usage     `json:"traffic,omitzero" doc:"From the start of the period's first day in UTC, and at most a week back. Absent if there was none."`
}

// The routes for watching the commons itself.
var (
	ListAlerts = Route[ListAlertsRequest, AlertList]{"list-alerts", "GET", "/v1/alerts", "List alerts"}
	GetAlert   = Route[ByID, AlertDetail]{"get-alert", "GET", "/v1/alerts/{id}", "Show an alert with what it is about"}
	GetDigest  = Route[DigestRequest, Digest]{"get-digest", "GET", "/v1/digest", "Sum up a period"}
)
