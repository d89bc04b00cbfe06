package api

import "time"

// Outcome is how work ended.
type Outcome string

// The outcomes. Interrupted work blocks its proposal's resources, and a plan that was not run ends as withdrawn.
const (
	OutcomeDone        Outcome = "done"
	OutcomeFailed      Outcome = "failed"
	OutcomeInterrupted Outcome = "interrupted"
	OutcomeNotRun      Outcome = "not_run"
)

// Lease is the right to act, for a time. Its id is its fencing token.
type Lease struct {
	ID        int64     `json:"id"`
	Holder    string    `json:"holder"`
	Resources []string  `json:"resources"`
	Proposal  int64     `json:"proposal,omitempty"`
	Paths     []string  `json:"paths,omitempty"`
	Shared    bool      `json:"shared,omitempty"`
	Claimed   bool      `json:"claimed,omitempty" doc:"It was taken by an edit, and lasts while its holder keeps calling."`
	Live      bool      `json:"live" doc:"Only the gate says whether a live lease may be used now."`
	Stopped   Code      `json:"stopped,omitempty" enum:"held,frozen" doc:"It is live, but the gate refuses work under it for this reason."`
	Hold      int64     `json:"hold,omitempty" doc:"The hold that stops it."`
	Remaining Duration  `json:"remaining" doc:"Time to expires_at by the server's clock."`
	Outcome   Outcome   `json:"outcome,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	Deadline  time.Time `json:"deadline" doc:"No renewal reaches past this."`
	EndedAt   time.Time `json:"ended_at,omitzero"`
}

// LeaseRequest takes a lease for a cleared proposal, or on a resource.
type LeaseRequest struct {
	Proposal int64    `json:"proposal,omitempty" minimum:"0"`
	Resource string   `json:"resource,omitempty"`
	Paths    []string `json:"paths,omitempty" maxItems:"200" doc:"Files or folders; the whole resource unless set."`
	Shared   bool     `json:"shared,omitempty"`
	TTL      Duration `json:"ttl,omitempty" doc:"5m unless set."`
	Wait     Duration `json:"wait,omitempty" doc:"Queue for this long; cut to the server's limit. The place is kept for a minute between calls."`
}

// RenewRequest extends a lease.
type RenewRequest struct {
	ID  int64    `json:"id" minimum:"1"`
	TTL Duration `json:"ttl,omitempty" doc:"From now; the lease's first ttl unless set."`
}

// ReleaseRequest ends a lease, and records its proposal's outcome. The holder
// may also report on a proposal's lease that has lapsed.
type ReleaseRequest struct {
	ID       int64   `json:"id" minimum:"1"`
	Outcome  Outcome `json:"outcome,omitempty" enum:"done,failed,interrupted,not_run" doc:"done unless set. Needed once the lease has lapsed."`
	ExitCode *int    `json:"exit_code,omitempty" doc:"The command's exit status, for the record."`
	Reason   string  `json:"reason,omitempty"`
}

// WatchRequest waits for the gate to turn against a lease.
type WatchRequest struct {
	ID   int64    `json:"id" minimum:"1"`
	Wait Duration `json:"wait,omitempty" doc:"Cut to the server's limit."`
}

// ListLeasesRequest filters the leases.
type ListLeasesRequest struct {
	Resource string `json:"resource,omitempty"`
	Holder   string `json:"holder,omitempty"`
	All      bool   `json:"all,omitempty" doc:"Include those that have ended."`
	Page
}

// LeaseList is a page of leases, newest first.
type LeaseList struct {
	Leases []Lease `json:"leases"`
	Next
}

// GateRequest asks whether the caller may act on a resource now.
type GateRequest struct {
	Resource string `json:"resource"`
	Lease    int64  `json:"lease,omitempty" minimum:"0" doc:"Allow only under this lease."`
	Path     string `json:"path,omitempty" doc:"The file or folder; the whole resource unless set."`
	Read     bool   `json:"read,omitempty" doc:"The act only reads."`
}

// Pass is the gate's yes.
type Pass struct {
	Allowed   bool      `json:"allowed"`
	Principal string    `json:"principal"`
	Resource  string    `json:"resource"`
	Lease     int64     `json:"lease,omitempty"`
	Proposal  int64     `json:"proposal,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// The routes for leases and the gate.
var (
	TakeLease    = Route[LeaseRequest, Lease]{"take-lease", "POST", "/v1/leases", "Take a lease, or queue for one"}
	ListLeases   = Route[ListLeasesRequest, LeaseList]{"list-leases", "GET", "/v1/leases", "List leases"}
	GetLease     = Route[ByID, Lease]{"get-lease", "GET", "/v1/leases/{id}", "Show a lease"}
	RenewLease   = Route[RenewRequest, Lease]{"renew-lease", "POST", "/v1/leases/{id}/renew", "Extend a lease"}
	ReleaseLease = Route[ReleaseRequest, Lease]{"release-lease", "POST", "/v1/leases/{id}/release", "End a lease and record the outcome"}
	WatchLease   = Route[WatchRequest, Lease]{"watch-lease", "GET", "/v1/leases/{id}/watch", "Wait, and answer with the gate's denial as soon as it has one for this lease"}
	Gate         = Route[GateRequest, Pass]{"gate", "GET", "/v1/gate/{resource}", "Ask whether the caller may act on a resource now"}
)
