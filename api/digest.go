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
	AlertLowDisk       AlertKind = "low_disk"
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

// Digest sums up a period, and what waits at its end. Counts of what waits stop at 1000.
type Digest struct {
	Space       string    `json:"space,omitempty" doc:"It covers only this space."`
	Since       time.Time `json:"since"`
	Until       time.Time `json:"until"`
	Stories     []Story   `json:"stories,omitempty" doc:"What was finished, failed, stopped and decided."`
	Activity    []Tally   `json:"activity"`
	MostDenied  []Tally   `json:"most_denied" doc:"The five families that the gate refused most."`
	Alerts      []Alert   `json:"alerts" doc:"Open, or opened in the period; at most 10."`
	Frozen      bool      `json:"frozen"`
	Running     int       `json:"running"`
	Holds       int       `json:"holds"`
	Reviews     int       `json:"reviews" doc:"Proposals that wait for an approval."`
	Interrupted int       `json:"interrupted"`
	Asks        int       `json:"asks"`
	Reported    int       `json:"reported"`
	Traffic     Usage     `json:"traffic,omitzero" doc:"From the start of the period's first day in UTC, and at most a week back. Absent if there was none."`
}

// The routes for watching the commons itself.
var (
	ListAlerts = Route[ListAlertsRequest, AlertList]{"list-alerts", "GET", "/v1/alerts", "List alerts"}
	GetDigest  = Route[DigestRequest, Digest]{"get-digest", "GET", "/v1/digest", "Sum up a period"}
)
