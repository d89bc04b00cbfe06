package policy

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// Act is what a principal asks the gate about.
type Act struct {
	Resource string
	Paths    Paths // none for the whole resource
	Lease    int64 // 0 for any lease of the actor's
	Read     bool
	// Request is what is about to be passed on. It is nil where the gate is only asked.
	Request *Request
}

// ParseAct reads a request to the gate.
func ParseAct(in api.GateRequest) (act Act, err error) {
	act = Act{Lease: in.Lease, Read: in.Read}
	if act.Resource, err = ParseName("resource", in.Resource); err != nil {
		return act, GateRefusal(err)
	}
	act.Paths, err = ParseFiles("path", []string{in.Path})
	return act, GateRefusal(err)
}

// Gate is the one answer to "may this principal act on this resource now?".
// It allows an actor that is not stopped, has use, is under no hold or freeze,
// and holds the live lease that the mode needs, whose plan has the request. It gives that lease, if there is one.
// state is nil where there is no such resource. A refusal is 401 or 403.
func Gate(a Actor, freeze Freeze, state *ResourceState, act Act) (Lease, error) {
	if err := a.Admit(); err != nil {
		return Lease{}, err
	}
	lease, err := gate(a, freeze, state, act)
	return lease, GateRefusal(err)
}

// GateRefusal gives err the one status that every proxy takes as a no.
func GateRefusal(err error) error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e.WithStatus(http.StatusForbidden)
	}
	return err
}

func gate(a Actor, freeze Freeze, state *ResourceState, act Act) (Lease, error) {
	if err := freeze.Check(a); err != nil {
		return Lease{}, err
	}
	if err := a.Need(Use, act.Resource); err != nil {
		return Lease{}, err
	}
	if state == nil {
		return Lease{}, NotFound("resource", act.Resource)
	}
	if err := state.InService(); err != nil {
		return Lease{}, err
	}

	var leaseRefused error
	for _, l := range state.Leases {
		if !state.serves(l, a, act) {
			continue
		}
		if leaseRefused = state.stops(l, a.Now); leaseRefused != nil {
			continue
		}
		if leaseRefused = state.unplanned(l, act); leaseRefused == nil {
			return l, nil
		}
	}
	resourceHeld := state.held(a.Now)
	if resourceHeld == nil && act.Lease == 0 && act.Read && state.Reads == api.ReadsOpen {
		return Lease{}, nil
	}
	if leaseRefused != nil {
		return Lease{}, leaseRefused
	}
	if resourceHeld != nil {
		return Lease{}, resourceHeld
	}
	if act.Lease == 0 && state.Mode == api.ModeOpen {
		return Lease{}, state.blocked(Coverage{}, a.Now)
	}
	return Lease{}, state.whyNoLease(a, act)
}

// serves reports whether l is the live lease that the act needs.
func (s ResourceState) serves(l Lease, a Actor, act Act) bool {
	return l.Holder == a.Name() && l.Live(a.Now) && (act.Lease == 0 || act.Lease == l.ID) &&
		l.Paths.Cover(act.Paths) && (l.Proposal != 0 || s.Mode != api.ModeProposal)
}

// stops refuses work under l while a hold applies to it.
func (s ResourceState) stops(l Lease, now time.Time) error {
	work := Proposal{Resources: l.Resources}
	if l.Proposal != 0 {
		i := slices.IndexFunc(s.Started, func(p Proposal) bool { return p.ID == l.Proposal })
		if i < 0 || s.Started[i].Ended != "" {
			return l.EndedError(now)
		}
		work = s.Started[i]
	}
	for _, h := range s.Holds {
		if h.Stops(work, s.OnHold, now) {
			return h.refusal(s.Veil, l.Proposal, now)
		}
	}
	return nil
}

// unplanned refuses a write under a proposal that lists its requests, and not this one.
func (s ResourceState) unplanned(l Lease, act Act) error {
	i := slices.IndexFunc(s.Started, func(p Proposal) bool { return p.ID == l.Proposal })
	if act.Request == nil || act.Read || i < 0 || len(s.Started[i].Requests) == 0 || s.Started[i].Requests.Cover(*act.Request) {
		return nil
	}
	e := api.Errorf(api.CodeUnplanned, "this write is not among the requests of proposal %d, which are %s", l.Proposal, someOf(s.Started[i].Requests.Strings()))
	if !act.Request.Seen() {
		e.Detail = fmt.Sprintf("proposal %d lists its requests, and this connection's cannot be matched against them", l.Proposal)
	}
	e.Proposal, e.Lease = l.Proposal, l.ID
	return next.Hint(e, next.Propose(s.Name), "Keep to the plan. For other work, file another proposal with")
}

// whyNoLease finds the most useful thing to tell an actor that lacks a lease.
func (s ResourceState) whyNoLease(a Actor, act Act) error {
	for _, p := range s.Blockers(a.Now) {
		switch {
		case p.Proposer != a.Name():
		case p.Ended == api.StateVetoed:
			e := p.vetoError()
			e.Lease = p.Lease
			return e
		case p.Ended == "":
			e := api.Errorf(api.CodeNoLease, "proposal %d was interrupted, and its lease on %s has ended", p.ID, s.Name)
			e.Proposal = p.ID
			return next.Hint(e, next.Close(p.ID), "Stop work. Read the proposal, then take a new lease to resume, or report the outcome with")
		}
	}
	if err := s.blocked(Coverage{}, a.Now); err != nil {
		return err
	}
	for _, l := range s.Live(a.Now) {
		if l.Holder != a.Name() && l.Conflicts(Coverage{Paths: act.Paths}) {
			return l.inTheWay(s.Veil, s.Name, a.Name(), a.Now)
		}
	}
	e := api.Errorf(api.CodeNoLease, "%s holds no lease that lets it act on %s", a.Name(), act.Paths.In(s.Name))
	if act.Lease != 0 {
		e.Detail = fmt.Sprintf("lease %d has ended, or does not let %s act on %s", act.Lease, a.Name(), act.Paths.In(s.Name))
	}
	return s.adviseEntry(e)
}

// adviseEntry has a refusal say how work on r begins.
func (r Resource) adviseEntry(e *api.Error) *api.Error {
	if r.Mode == api.ModeProposal {
		return next.Hint(e, next.Propose(r.Name), "Work on it needs a cleared proposal. File one with")
	}
	return next.Hint(e, next.Lease(r.Name), "Work under a lease, with")
}

// WantsProposal reports whether a refusal tells its caller to file a proposal.
func WantsProposal(refusal *api.Error) bool {
	return refusal.Next != nil && refusal.Next.Operation == api.Propose.Name
}

// Instead points such a refusal to a proposal that its caller has filed already,
// so that it files no second one. It gives nil if that proposal is of no use.
func (c Case) Instead(refusal *api.Error) *api.Error {
	switch s := c.Assess(); s.State {
	case api.StateCleared:
		return next.Hint(refusal, next.Run(c.ID), "Your proposal %d is cleared. Work under its lease, with", c.ID)
	case api.StateOpen, api.StateHeld:
		return next.Hint(refusal, next.Wait(c.ID), "Your proposal %d is %s. Wait with", c.ID, s.State)
	case api.StateInterrupted:
		return next.Hint(refusal, next.Run(c.ID), "Your proposal %d was interrupted. Check how far it got, and resume with", c.ID)
	default:
		return nil
	}
}
