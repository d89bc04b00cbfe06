package api

import "time"

// The kinds of signal that Commons acts on. Any other is only recorded.
const (
	SignalReset    = "reset" // counts toward a wave
	SignalDown     = "down"  // opens an alert, as firing does
	SignalUp       = "up"    // ends its subject's part in that alert, as resolved does
	SignalFiring   = "firing"
	SignalResolved = "resolved"
)

// SignalLeftOut is the kind under which the server lists what it could not take from Alertmanager.
const SignalLeftOut = "left-out"

// SignalRequest reports something that happened on a resource.
type SignalRequest struct {
	Resource string `json:"resource"`
	Kind     string `json:"kind" doc:"reset, down, up, firing, resolved, or a name of your own."`
	Subject  string `json:"subject" maxLength:"300" doc:"What it happened to, such as a container."`
	ID       string `json:"id,omitempty" maxLength:"1000" doc:"A signal with an id that was seen before is dropped. Without one, a repeat within a minute is."`
}

// SignalBatch reports several signals, all or none.
type SignalBatch struct {
	Signals []SignalRequest `json:"signals" maxItems:"5000"`
}

// Recorded says what became of some signals.
type Recorded struct {
	Recorded int   `json:"recorded"`
	Repeats  int   `json:"repeats"`
	LeftOut  int   `json:"left_out,omitempty" doc:"Only for Alertmanager: how many signals of the kind left-out say what could not be taken."`
	Alert    int64 `json:"alert,omitempty" doc:"The open alert that the last of them belongs to."`
}

// Signal is something that a monitor saw.
type Signal struct {
	ID        int64     `json:"id"`
	Resource  string    `json:"resource,omitempty" doc:"Absent for a missed heartbeat that named none, and for what was left out."`
	Kind      string    `json:"kind"`
	Subject   string    `json:"subject" doc:"In the monitor's words."`
	By        string    `json:"by"`
	CreatedAt time.Time `json:"created_at"`
}

// ListSignalsRequest filters the signals.
type ListSignalsRequest struct {
	Resource string `json:"resource,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Subject  string `json:"subject,omitempty" maxLength:"300" doc:"A part of it, in any case."`
	By       string `json:"by,omitempty" doc:"Who reported it. A missed heartbeat is by commons."`
	Page
}

// SignalList is a page of signals, newest first.
type SignalList struct {
	Signals []Signal `json:"signals"`
	Next
}

// ForeignRequest is the query of a route whose body is in another project's format.
type ForeignRequest struct {
	Resource string `json:"resource,omitempty" doc:"The resource, where the body names none."`
}

// Heartbeat is a promise to make some call at least this often.
type Heartbeat struct {
	Every    Duration `json:"every" doc:"At least 10s; 0 withdraws the promise."`
	Resource string   `json:"resource,omitempty" doc:"Where a miss counts as a reset. The whole fleet unless set."`
}

// MaintenanceRequest announces a window in which the gate denies.
type MaintenanceRequest struct {
	Resource string    `json:"resource"`
	StartsAt time.Time `json:"starts_at,omitzero"`
	StartsIn Duration  `json:"starts_in,omitempty" doc:"In place of starts_at."`
	Duration Duration  `json:"duration"`
	Reason   string    `json:"reason"`
}

// The routes for monitors.
var (
	RecordSignal     = Route[SignalRequest, Recorded]{"record-signal", "POST", "/v1/signals", "Report an event on a resource"}
	RecordSignals    = Route[SignalBatch, Recorded]{"record-signals", "POST", "/v1/signals/batch", "Report several events"}
	ListSignals      = Route[ListSignalsRequest, SignalList]{"list-signals", "GET", "/v1/signals", "List signals"}
	TakeCloudEvents  = Route[ForeignRequest, Recorded]{"take-cloudevents", "POST", "/v1/signals/cloudevents", "Report CloudEvents: binary, structured or batched"}
	TakeAlertmanager = Route[ForeignRequest, Recorded]{"take-alertmanager", "POST", "/v1/signals/alertmanager", "Receive Alertmanager's webhook"}
	PromiseHeartbeat = Route[Heartbeat, Heartbeat]{"promise-heartbeat", "POST", "/v1/heartbeat", "Promise to keep calling, or withdraw that"}
	PlanMaintenance  = Route[MaintenanceRequest, Hold]{"plan-maintenance", "POST", "/v1/maintenance", "Announce a hold that starts later. Lift it to cancel"}
)
