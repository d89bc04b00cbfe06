package api

import "time"

// State is where a proposal stands.
type State string

// The states of a proposal.
const (
	StateOpen        State = "open"
	StateCleared     State = "cleared"
	StateHeld        State = "held"
	StateRunning     State = "running"
	StateInterrupted State = "interrupted"
	StateDone        State = "done"
	StateFailed      State = "failed"
	StateVetoed      State = "vetoed"
	StateWithdrawn   State = "withdrawn"
	StateExpired     State = "expired"
)

// Ended reports whether a proposal in this state can never run again.
func (s State) Ended() bool {
	return s == StateDone || s == StateFailed || s == StateVetoed || s == StateWithdrawn || s == StateExpired
}

// Approval is one principal's consent to the present revision.
type Approval struct {
	By        string    `json:"by"`
	CreatedAt time.Time `json:"created_at"`
	Counts    bool      `json:"counts" doc:"False once the approver has lost its standing."`
}

// PinnedFile ties a path, as commons run will find it, to an upload's content.
type PinnedFile struct {
	Path string `json:"path" maxLength:"1024"`
	File int64  `json:"file" minimum:"1" doc:"The upload."`
}

// Pinned is a file that must be unchanged when the proposal runs.
type Pinned struct {
	PinnedFile
	SHA256 string `json:"sha256"`
}

// Proposal is a plan to act on resources. It shares its id with its thread.
type Proposal struct {
	ID         int64         `json:"id"`
	State      State         `json:"state"`
	Revision   int           `json:"revision"`
	Summary    string        `json:"summary" doc:"What it waits for, from whom, and when it will clear. Text in double quotes is a principal's."`
	Title      string        `json:"title"`
	Plan       string        `json:"plan"`
	Command    []string      `json:"command,omitempty"`
	Paths      []string      `json:"paths,omitempty"`
	Pins       []Pinned      `json:"pins,omitempty"`
	Requests   []string      `json:"requests,omitempty" doc:"The only writes that the gateway passes under its lease."`
	Traffic    TrafficTotals `json:"traffic,omitzero" doc:"What was really done under its leases."`
	Duration   Duration      `json:"duration"`
	Attempts   int           `json:"attempts,omitempty" doc:"How often it may be run before a failure ends it. Absent for once."`
	Failures   int           `json:"failures,omitempty" doc:"The attempts at this revision that failed and left another."`
	Resources  []string      `json:"resources"`
	Board      string        `json:"board"`
	Proposer   string        `json:"proposer"`
	Kind       Kind          `json:"proposer_kind"`
	Sponsor    string        `json:"sponsor"`
	Approvals  []Approval    `json:"approvals"`
	WaitingFor []string      `json:"waiting_for,omitempty" doc:"Whose approval would bring it closer to clearing."`
	Holds      []Hold        `json:"holds,omitempty"`
	Lease      int64         `json:"lease,omitempty" doc:"Its live lease."`
	Blocking   bool          `json:"blocking,omitempty" doc:"Its work may be half done, and blocks its resources until it is resumed or closed."`
	ClearsAt   time.Time     `json:"clears_at,omitzero" doc:"Present when only time stands in the way."`
	ExpiresAt  time.Time     `json:"expires_at,omitzero"`
	CreatedAt  time.Time     `json:"created_at"`
}

// ProposeRequest files a proposal.
type ProposeRequest struct {
	Resources []string     `json:"resources" minItems:"1" maxItems:"20" doc:"What the plan acts on."`
	Title     string       `json:"title" maxLength:"300"`
	Plan      string       `json:"plan" doc:"What you will do, what could go wrong, and how to undo it."`
	Command   []string     `json:"command,omitempty" maxItems:"1000" doc:"The exact command, as a list of arguments."`
	Paths     []string     `json:"paths,omitempty" maxItems:"200" doc:"Files or folders that it touches; the whole resource unless set."`
	Pins      []PinnedFile `json:"pins,omitempty" maxItems:"20" doc:"Uploads for reviewers; commons run refuses if one has changed."`
	Requests  []string     `json:"requests,omitempty" maxItems:"200" doc:"Patterns such as PUT /pkg/*. The gateway then passes no other write."`
	Duration  Duration     `json:"duration,omitempty" doc:"How long the work may take; 1h unless set."`
	Attempts  int          `json:"attempts,omitempty" minimum:"0" maximum:"10" doc:"How often it may be run before a failure ends it; once unless set."`
}

// AmendRequest makes a new revision. A field that is left out stays, and an empty list clears.
type AmendRequest struct {
	ID       int64        `json:"id" minimum:"1"`
	Title    string       `json:"title,omitempty" maxLength:"300"`
	Plan     string       `json:"plan,omitempty"`
	Command  []string     `json:"command,omitzero" maxItems:"1000"`
	Paths    []string     `json:"paths,omitzero" maxItems:"200"`
	Pins     []PinnedFile `json:"pins,omitzero" maxItems:"20"`
	Requests []string     `json:"requests,omitzero" maxItems:"200"`
	Duration Duration     `json:"duration,omitempty"`
	Attempts int          `json:"attempts,omitempty" minimum:"0" maximum:"10"`
}

// ProposalRequest asks for a proposal.
type ProposalRequest struct {
	ID   int64    `json:"id" minimum:"1"`
	Wait Duration `json:"wait,omitempty" doc:"Wait this long while it is open or held; cut to the server's limit."`
}

// ApproveRequest approves the revision that its author read.
type ApproveRequest struct {
	ID          int64  `json:"id" minimum:"1"`
	Revision    int    `json:"revision" minimum:"1" doc:"The revision that you read."`
	Reason      string `json:"reason,omitempty"`
	WaiveWindow bool   `json:"waive_window,omitempty" doc:"Operators only: do not wait for the review window."`
}

// EndRequest vetoes or withdraws a proposal.
type EndRequest struct {
	ID     int64  `json:"id" minimum:"1"`
	Reason string `json:"reason"`
}

// CloseRequest settles work that was cut short, and unblocks its resources.
type CloseRequest struct {
	ID      int64   `json:"id" minimum:"1"`
	Outcome Outcome `json:"outcome,omitempty" enum:"done,failed,not_run" doc:"failed unless set."`
	Reason  string  `json:"reason,omitempty"`
}

// Selection picks some of the unfinished proposals by where they stand.
type Selection string

// The selections.
const (
	OnlyReview     Selection = "review"     // they wait for the caller to approve or close them
	OnlyUnapproved Selection = "unapproved" // they wait for anybody's approval
	OnlyRefiled    Selection = "refiled"    // they were filed after a twin's veto, which binds them
	OnlyRunning    Selection = "running"    // they have a live lease, held or not
	OnlyBlocking   Selection = "blocking"   // their work may be half done
)

// ListProposalsRequest filters the proposals.
type ListProposalsRequest struct {
	Resource string    `json:"resource,omitempty"`
	Proposer string    `json:"proposer,omitempty"`
	Family   string    `json:"family,omitempty" doc:"Only those whose proposer is in this family."`
	All      bool      `json:"all,omitempty" doc:"Include those that have ended and block nothing."`
	Only     Selection `json:"only,omitempty" enum:"review,unapproved,refiled,running,blocking" doc:"Those that wait for the caller, wait for any approval, follow a twin's veto, have a live lease, or may be half done."`
	Page
}

// ProposalList is a page of proposals, newest first.
type ProposalList struct {
	Proposals []Proposal `json:"proposals"`
	Next
}

// The routes for proposals.
var (
	Propose       = Route[ProposeRequest, Proposal]{"propose", "POST", "/v1/proposals", "File a proposal"}
	ListProposals = Route[ListProposalsRequest, ProposalList]{"list-proposals", "GET", "/v1/proposals", "List proposals"}
	GetProposal   = Route[ProposalRequest, Proposal]{"get-proposal", "GET", "/v1/proposals/{id}", "Show a proposal, or wait for it to clear or end"}
	Amend         = Route[AmendRequest, Proposal]{"amend", "PATCH", "/v1/proposals/{id}", "Amend a proposal, which voids its approvals"}
	Approve       = Route[ApproveRequest, Proposal]{"approve", "POST", "/v1/proposals/{id}/approve", "Approve a revision"}
	Veto          = Route[EndRequest, Proposal]{"veto", "POST", "/v1/proposals/{id}/veto", "End a proposal for good, and its lease"}
	Withdraw      = Route[EndRequest, Proposal]{"withdraw", "POST", "/v1/proposals/{id}/withdraw", "Withdraw the caller's proposal"}
	CloseProposal = Route[CloseRequest, Proposal]{"close-proposal", "POST", "/v1/proposals/{id}/close", "Settle interrupted work and unblock its resources"}
)
