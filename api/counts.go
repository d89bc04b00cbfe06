package api

// CountsRequest asks how much waits for the caller.
type CountsRequest struct {
	Work bool `json:"work,omitempty" doc:"Also count what runs and what is held."`
}

// Counts says how much waits for the caller. It counts all that the lists would give, however many pages that takes.
type Counts struct {
	Waiting  int     `json:"waiting" doc:"The reviews, asks, reported posts and alerts, without those in repeats."`
	Reviews  int     `json:"reviews" doc:"Proposals that wait for the caller to approve or close them."`
	Asks     int     `json:"asks" doc:"Open asks that the caller may answer."`
	Reported int     `json:"reported" doc:"Posts that wait for the caller to moderate them."`
	Alerts   int     `json:"alerts" doc:"Those that are open."`
	Repeats  []int64 `json:"repeats,omitempty" doc:"The open alerts that list nothing beyond the caller's reviews and asks."`
	Tasks    int     `json:"tasks" doc:"Unfinished tasks that the caller has, or is assigned."`
	Unread   int     `json:"unread" doc:"Counted up to 1000."`

	Work WorkCounts `json:"work,omitzero" doc:"Absent unless it was asked for, and there is any."`
}

// WorkCounts counts what runs and what is held, as far as the caller can see.
type WorkCounts struct {
	Running  int `json:"running" doc:"Live leases that no hold or freeze stops."`
	Stopped  int `json:"stopped" doc:"The other live leases."`
	Blocking int `json:"blocking" doc:"Proposals whose work may be half done."`
	Holds    int `json:"holds" doc:"Those that stand."`
	Upcoming int `json:"upcoming" doc:"Windows of maintenance that have yet to start."`
}

// GetCounts is the route for counts.
var GetCounts = Route[CountsRequest, Counts]{"get-counts", "GET", "/v1/counts", "Count what waits for the caller, what runs and what is held"}
