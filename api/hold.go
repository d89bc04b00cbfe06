package api

import "time"

// Hold pauses a proposal or a whole resource.
type Hold struct {
	ID          int64     `json:"id"`
	Proposal    int64     `json:"proposal,omitempty"`
	Resource    string    `json:"resource,omitempty"`
	Thread      int64     `json:"thread"`
	By          string    `json:"by"`
	ByKind      Kind      `json:"by_kind"`
	Reason      string    `json:"reason"`
	Standing    bool      `json:"standing"`
	Upcoming    bool      `json:"upcoming,omitempty" doc:"It is maintenance that has yet to start."`
	Maintenance bool      `json:"maintenance,omitempty"`
	StartsAt    time.Time `json:"starts_at"`
	ExpiresAt   time.Time `json:"expires_at,omitzero" doc:"Absent when it stands until lifted."`
	LiftedAt    time.Time `json:"lifted_at,omitzero"`
}

// HoldRequest places a hold on a proposal or a resource.
type HoldRequest struct {
	Proposal int64    `json:"proposal,omitempty" minimum:"0"`
	Resource string   `json:"resource,omitempty"`
	Reason   string   `json:"reason"`
	TTL      Duration `json:"ttl,omitempty" doc:"15m for an agent and until lifted for a human, unless set."`
}

// LiftRequest lifts a hold.
type LiftRequest struct {
	ID     int64  `json:"id" minimum:"1"`
	Reason string `json:"reason,omitempty"`
}

// ListHoldsRequest filters the holds.
type ListHoldsRequest struct {
	Resource string `json:"resource,omitempty"`
	All      bool   `json:"all,omitempty" doc:"Include those that have ended."`
	Page
}

// HoldList is a page of holds, newest first.
type HoldList struct {
	Holds []Hold `json:"holds"`
	Next
}

// Freeze is a stop for all agents, or for all of one space.
type Freeze struct {
	Frozen bool      `json:"frozen"`
	Space  string    `json:"space,omitempty" doc:"Only this space's agents are frozen."`
	By     string    `json:"by,omitempty"`
	Reason string    `json:"reason,omitempty"`
	Since  time.Time `json:"since,omitzero"`
}

// FreezeRequest starts a freeze.
type FreezeRequest struct {
	Reason string `json:"reason"`
	Space  string `json:"space,omitempty" doc:"Freeze only this space."`
}

// UnfreezeRequest ends a freeze.
type UnfreezeRequest struct {
	Reason string `json:"reason,omitempty"`
	Space  string `json:"space,omitempty" doc:"End the freeze of this space."`
}

// The routes for holds and the freeze.
var (
	PlaceHold   = Route[HoldRequest, Hold]{"place-hold", "POST", "/v1/holds", "Hold a proposal or a resource"}
	ListHolds   = Route[ListHoldsRequest, HoldList]{"list-holds", "GET", "/v1/holds", "List holds"}
	LiftHold    = Route[LiftRequest, Hold]{"lift-hold", "POST", "/v1/holds/{id}/lift", "Lift a hold"}
	GetFreeze   = Route[None, Freeze]{"get-freeze", "GET", "/v1/freeze", "Show whether agents are frozen"}
	StartFreeze = Route[FreezeRequest, Freeze]{"start-freeze", "POST", "/v1/freeze", "Stop all agents, or all of one space"}
	EndFreeze   = Route[UnfreezeRequest, Freeze]{"end-freeze", "DELETE", "/v1/freeze", "Let agents work again"}
)
