package event

import (
	"time"

	"example.org/commons/api"
)

func init() {
	declare(&ResourceCreated{}, "resource.create")
	declare(&ResourceUpdated{}, "resource.update")
	declare(&ProposalFiled{}, "proposal.create")
	declare(&ProposalAmended{}, "proposal.amend")
	declare(&ProposalApproved{}, "proposal.approve")
	declare(&ProposalVetoed{}, "proposal.veto")
	declare(&ProposalWithdrawn{}, "proposal.withdraw")
	declare(&ProposalClosed{}, "proposal.close")
	declare(&ProposalExpired{}, "proposal.expire")
	declare(&TwinBound{}, "proposal.twin")
	declare(&ApprovalsVoided{}, "proposal.void")
	declare(&HoldPlaced{}, "hold.place")
	declare(&HoldLifted{}, "hold.lift")
	declare(&HoldRelayed{}, "hold.relay")
	declare(&MaintenancePlanned{}, "maintenance.plan")
	declare(&MaintenanceNear{}, "maintenance.warn")
	declare(&LeaseQueued{}, "lease.queue")
	declare(&LeaseTaken{}, "lease.take")
	declare(&LeaseWanted{}, "lease.want")
	declare(&LeaseRenewed{}, "lease.renew")
	declare(&LeaseReleased{}, "lease.release")
	declare(&LeaseMoved{}, "lease.move")
	declare(&LeaseCut{}, "lease.end")
	declare(&LeaseLapsed{}, "lease.lapse")
	declare(&FreezeStarted{}, "freeze.start")
	declare(&FreezeEnded{}, "freeze.end")
}

// ResourceCreated is the making of a resource.
type ResourceCreated struct {
	fact
	Policy *api.Policy `json:"policy,omitempty"`
}

// ResourceUpdated gives a resource its next policy and description.
type ResourceUpdated ResourceCreated

// ProposalFiled is a proposal's first revision.
type ProposalFiled struct {
	Posted
	Pins      []api.Pinned `json:"pins,omitempty"`
	Awaits    []string     `json:"awaits,omitempty"` // the people who are asked to review
	Resources []string     `json:"resources,omitempty"`
	Paths     []string     `json:"paths,omitempty"`
	Duration  api.Duration `json:"duration,omitempty"`
	Revision  int          `json:"revision,omitempty"`
	Requests  []string     `json:"requests,omitempty"`
	Attempts  int          `json:"attempts,omitempty"`
}

// ProposalAmended is a later revision.
type ProposalAmended ProposalFiled

// ProposalApproved is consent to one revision.
type ProposalApproved struct {
	Posted
	Revision int  `json:"revision,omitempty"`
	Waives   bool `json:"waives,omitempty"`
}

// ProposalVetoed ends a proposal, and its lease if it has one.
type ProposalVetoed struct {
	Posted
	Revision int   `json:"revision,omitempty"`
	Lease    int64 `json:"lease,omitempty"`
}

// ProposalWithdrawn ends a proposal as ProposalVetoed does, and binds no twin.
type ProposalWithdrawn ProposalVetoed

// ProposalClosed settles work that was cut short.
type ProposalClosed struct {
	Posted
	Revision int         `json:"revision,omitempty"`
	Outcome  api.Outcome `json:"outcome,omitempty"`
}

// ProposalExpired records that a proposal was never used.
type ProposalExpired struct {
	Posted
	Revision int `json:"revision,omitempty"`
}

// TwinBound tells a proposal's thread of a stop on its twin.
type TwinBound struct {
	Posted
	Revision int   `json:"revision,omitempty"`
	Hold     int64 `json:"hold,omitempty"`
}

// ApprovalsVoided is what a restore does to a proposal.
type ApprovalsVoided struct {
	Posted
	Revision int `json:"revision,omitempty"`
}

// HoldPlaced pauses a proposal or a resource.
type HoldPlaced struct {
	Posted
	Revision  int       `json:"revision,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// HoldLifted ends a hold early.
type HoldLifted struct {
	Posted
	Hold int64 `json:"hold,omitempty"`
}

// HoldRelayed tells more of those whom a hold on a busy resource concerns.
type HoldRelayed struct {
	Posted
	Hold int64 `json:"hold,omitempty"`
}

// MaintenancePlanned is a hold that starts later.
type MaintenancePlanned struct {
	Posted
	StartsAt  time.Time `json:"starts_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// MaintenanceNear warns the holders of leases.
type MaintenanceNear struct{ Posted }

// LeaseQueued is a place in the queue for a lease.
type LeaseQueued struct {
	fact
	Resources []string `json:"resources,omitempty"`
	Paths     []string `json:"paths,omitempty"`
	Shared    bool     `json:"shared,omitempty"`
}

// LeaseTaken is the start of a lease. It is a post if that is a proposal's.
type LeaseTaken struct {
	Posted
	Resources []string  `json:"resources,omitempty"`
	Paths     []string  `json:"paths,omitempty"`
	Revision  int       `json:"revision,omitempty"`
	Shared    bool      `json:"shared,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// LeaseWanted tells a holder that another principal waits for its files.
type LeaseWanted struct {
	Posted
	Lease  int64  `json:"lease,omitempty"`
	Waiter string `json:"principal,omitempty"`
}

// LeaseRenewed extends a lease. It names the holder where the server kept a claim alive.
type LeaseRenewed struct {
	fact
	Holder    string    `json:"principal,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// LeaseReleased is a principal's ending of a lease.
type LeaseReleased struct {
	Posted
	Lease    int64       `json:"lease,omitempty"`
	Outcome  api.Outcome `json:"outcome,omitempty"`
	ExitCode *int        `json:"exit_code,omitempty"`
	Retry    bool        `json:"retry,omitempty"` // it failed, and its proposal has another attempt
}

// LeaseMoved ends the actor's lease, and is the start of another's on the same files.
type LeaseMoved struct {
	fact
	Lease     int64     `json:"lease"`
	Holder    string    `json:"holder"`
	Paths     []string  `json:"paths"`
	ExpiresAt time.Time `json:"expires_at"`
}

// LeaseCut is the server's ending of a lease, after a stop.
type LeaseCut struct {
	Holder string `json:"principal,omitempty"`
	Posted
	Lease int64 `json:"lease,omitempty"`
}

// LeaseLapsed records that a lease ran out.
type LeaseLapsed LeaseCut

// FreezeStarted stops all agents, or all of one space.
type FreezeStarted struct {
	Posted
	Space string `json:"space,omitempty"`
}

// FreezeEnded lets them work again.
type FreezeEnded FreezeStarted
