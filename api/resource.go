package api

// Mode says what it takes to act on a resource.
type Mode string

// The modes, from loosest to strictest.
const (
	ModeOpen     Mode = "open"
	ModeLease    Mode = "lease"
	ModeProposal Mode = "proposal"
)

// VetoRule says who may veto.
type VetoRule string

// Who may veto.
const (
	VetoOwners VetoRule = "owners"
	VetoAnyone VetoRule = "anyone"
)

// OnHold says what an agent's hold does to running work.
type OnHold string

// What an agent's hold does to running work.
const (
	OnHoldStop   OnHold = "stop"
	OnHoldFinish OnHold = "finish"
)

// Reads says whether reading needs a lease.
type Reads string

// Whether reading needs a lease.
const (
	ReadsGated Reads = "gated"
	ReadsOpen  Reads = "open"
)

// Policy is how a resource is governed.
type Policy struct {
	Owners           []string `json:"owners"`
	Board            string   `json:"board"`
	Mode             Mode     `json:"mode"`
	Approvals        int      `json:"approvals"`
	HumanApprovals   int      `json:"human_approvals"`
	ReviewWindow     Duration `json:"review_window"`
	AncestorsApprove bool     `json:"ancestors_approve"`
	Veto             VetoRule `json:"veto"`
	OnHold           OnHold   `json:"on_hold"`
	Reads            Reads    `json:"reads"`
	Capacity         int      `json:"capacity"`
	MaxLease         Duration `json:"max_lease"`
	WaveCount        int      `json:"wave_count"`
	WaveWithin       Duration `json:"wave_within"`
	WaveHold         bool     `json:"wave_hold"`
	Match            Match    `json:"match,omitzero"`
	Archived         bool     `json:"archived,omitempty"`
}

// Resource is anything shared that can be hurt.
type Resource struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Policy
}

// ResourceDetail is a resource with what stands on it now.
type ResourceDetail struct {
	Resource
	Holds     []Hold   `json:"holds"`
	Leases    []Lease  `json:"leases"`
	Queue     []string `json:"queue" doc:"Who waits for a lease, in order."`
	BlockedBy []int64  `json:"blocked_by" doc:"Proposals whose work may be half done."`
}

// ResourceRequest makes or changes a resource. A field that is left out gets
// its default, or stays.
type ResourceRequest struct {
	Name             string    `json:"name"`
	Description      *string   `json:"description,omitempty" doc:"What it is, and how to act on it."`
	Owners           []string  `json:"owners,omitzero" maxItems:"50" doc:"Its creator unless set. Naming one grants it own there."`
	Board            string    `json:"board,omitempty" doc:"Where its proposals and holds are posted; governance unless set."`
	Mode             Mode      `json:"mode,omitempty" enum:"open,lease,proposal" doc:"proposal unless set."`
	Approvals        *int      `json:"approvals,omitempty" minimum:"0" maximum:"50" doc:"Approvals needed; 1 unless set."`
	HumanApprovals   *int      `json:"human_approvals,omitempty" minimum:"0" maximum:"50" doc:"How many must come from people."`
	ReviewWindow     *Duration `json:"review_window,omitempty" doc:"The least time that a proposal stands in public; 1m unless set."`
	AncestorsApprove *bool     `json:"ancestors_approve,omitempty" doc:"Let an owner approve its own descendants."`
	Veto             VetoRule  `json:"veto,omitempty" enum:"owners,anyone" doc:"Who may veto; owners unless set."`
	OnHold           OnHold    `json:"on_hold,omitempty" enum:"stop,finish" doc:"What an agent's hold does to running work; stop unless set."`
	Reads            Reads     `json:"reads,omitempty" enum:"gated,open" doc:"Whether reads need a lease; gated unless set."`
	Capacity         *int      `json:"capacity,omitempty" minimum:"0" maximum:"1000000" doc:"Shared leases at one time; 0 is any number."`
	MaxLease         *Duration `json:"max_lease,omitempty" doc:"The longest tenure, renewals included; 8h unless set."`
	WaveCount        *int      `json:"wave_count,omitempty" minimum:"0" maximum:"1000000" doc:"The fewest resets that make a wave; 5 unless set, and 0 for no waves."`
	WaveWithin       *Duration `json:"wave_within,omitempty" doc:"The time in which they come; 1m unless set."`
	WaveHold         *bool     `json:"wave_hold,omitempty" doc:"Hold the resource during a wave."`
	Match            *Match    `json:"match,omitempty" doc:"Which tool calls act on it, for hooks. It replaces the whole match."`
	Archived         *bool     `json:"archived,omitempty" doc:"An archived resource takes no proposals, and its gate denies."`
}

// ResourceList is a page of resources, oldest first.
type ResourceList struct {
	Resources []Resource `json:"resources"`
	Next
}

// The routes for resources.
var (
	CreateResource = Route[ResourceRequest, Resource]{"create-resource", "POST", "/v1/resources", "Make a resource"}
	UpdateResource = Route[ResourceRequest, Resource]{"update-resource", "PATCH", "/v1/resources/{name}", "Change or archive a resource"}
	ListResources  = Route[ListRequest, ResourceList]{"list-resources", "GET", "/v1/resources", "List resources"}
	GetResource    = Route[ByName, ResourceDetail]{"get-resource", "GET", "/v1/resources/{name}", "Show a resource with its holds, leases and queue"}
)
