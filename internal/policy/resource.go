package policy

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"example.org/commons/api"
)

// Resource is anything shared that can be hurt.
type Resource struct {
	ID          int64
	Name        string
	Described   int64 // the event that holds the description
	Description string
	ArchivedBy  Decider
	api.Policy
}

// NewResource gives a resource that a is about to make.
func NewResource(a Actor, name string) Resource {
	r := Resource{Name: name, Policy: DefaultPolicy(a.Name())}
	r.Board = Within(a.SpaceOf(name), r.Board)
	return r
}

// BoardFor gives where a's proposals and holds on r are posted. A member's stay in its own space.
func (r Resource) BoardFor(a Actor) string {
	if a.Lineage == nil || a.Space() == "" || Owns(a.Space(), r.Board) {
		return r.Board
	}
	return Within(a.Space(), Governance)
}

// DefaultPolicy is the policy of a new resource.
func DefaultPolicy(creator string) api.Policy {
	return api.Policy{
		Owners: []string{creator}, Board: Governance, Mode: api.ModeProposal, Approvals: 1,
		ReviewWindow: api.Duration(time.Minute), Veto: api.VetoOwners, OnHold: api.OnHoldStop,
		Reads: api.ReadsGated, MaxLease: api.Duration(8 * time.Hour), WaveCount: 5, WaveWithin: api.Duration(time.Minute),
	}
}

// set changes a field unless the request left its value out.
func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// Revised gives r with the fields that a's request sets.
func (r Resource) Revised(a Actor, in api.ResourceRequest) (Resource, error) {
	set(&r.Description, in.Description)
	p := &r.Policy
	owners, err := ParseNames("owners", in.Owners)
	if err != nil {
		return r, err
	}
	board, err := ParseFilter("board", in.Board)
	if err != nil {
		return r, err
	}
	if in.Match != nil {
		if p.Match, err = ParseMatch(*in.Match); err != nil {
			return r, err
		}
	}
	if in.Owners != nil {
		p.Owners = slices.Sorted(slices.Values(owners))
	}
	p.Board = cmp.Or(board, p.Board)
	p.Mode = cmp.Or(in.Mode, p.Mode)
	p.Veto = cmp.Or(in.Veto, p.Veto)
	p.OnHold = cmp.Or(in.OnHold, p.OnHold)
	p.Reads = cmp.Or(in.Reads, p.Reads)
	set(&p.Approvals, in.Approvals)
	set(&p.HumanApprovals, in.HumanApprovals)
	set(&p.ReviewWindow, in.ReviewWindow)
	set(&p.AncestorsApprove, in.AncestorsApprove)
	set(&p.Capacity, in.Capacity)
	set(&p.MaxLease, in.MaxLease)
	set(&p.WaveCount, in.WaveCount)
	set(&p.WaveWithin, in.WaveWithin)
	set(&p.WaveHold, in.WaveHold)
	r.ArchivedBy = archiver(a, r.ArchivedBy, p.Archived, in.Archived)
	set(&p.Archived, in.Archived)
	return r, validPolicy(*p)
}

var modes = []api.Mode{api.ModeOpen, api.ModeLease, api.ModeProposal}

func validPolicy(p api.Policy) error {
	switch {
	case len(p.Owners) == 0:
		return api.Invalid("owners", "must name at least one principal")
	case !slices.Contains(modes, p.Mode):
		return api.Invalid("mode", "must be open, lease or proposal")
	case p.ReviewWindow.Std() >= openFor:
		return api.Invalid("review_window", "must be under %s, when an open proposal expires", api.Duration(openFor))
	case p.WaveWithin.Std() < time.Second || p.WaveWithin.Std() > time.Hour:
		return api.Invalid("wave_within", "must be from 1s to 1h")
	case p.MaxLease.Std() < time.Second:
		return api.Invalid("max_lease", "must be at least 1s")
	}
	return nil
}

// Visible reports whether a may know of r: it owns r, reads its board, or has a scope on it.
func (r Resource) Visible(a Actor) bool {
	// Whoever reads a board of a space does not thereby learn of another space's resource.
	return slices.Contains(r.Owners, a.Name()) && a.Token.concerns(r.Name) || a.Can(Read, r.Board) && !a.VeilOn().HidesName(r.Name) ||
		a.Can(Use, r.Name) || a.Can(Review, r.Name) || a.Can(Signal, r.Name)
}

// Withheld refuses an owner whose narrowed token does not let it see r. Anyone else who cannot gets a 404.
func (r Resource) Withheld(a Actor) error {
	if slices.Contains(r.Owners, a.Name()) && !r.Visible(a) {
		return a.narrowedFrom(Scope{Own, r.Name})
	}
	return nil
}

// OwnedBy reports whether a is one of r's owners, and in a position to review it. A steward is as good as an owner in its space.
func (r Resource) OwnedBy(a Actor) bool {
	return slices.Contains(r.Owners, a.Name()) && a.Can(Review, r.Name) || !a.Operator() && a.InChargeOf(r.Name)
}

// InService refuses work on an archived resource.
func (r Resource) InService() error {
	if !r.Archived {
		return nil
	}
	return api.Errorf(api.CodeArchived, "the resource %s is archived", r.Name).WithHint("Ask an owner what has replaced it.")
}

// MayManage says whether a may change r at all.
func (r Resource) MayManage(a Actor) error {
	if a.InChargeOf(r.Name) {
		return nil
	}
	if !slices.Contains(r.Owners, a.Name()) {
		return api.Errorf(api.CodeForbidden, "%s does not own %s", a.Name(), r.Name).WithHint("Ask %s.", r.ownersFor(a))
	}
	return a.Need(Own, r.Name)
}

// MayRevise says whether a, who may manage r, may give it the policy revised.
// An agent may only make a policy stricter, in four ways.
func (r Resource) MayRevise(a Actor, revised api.Policy) error {
	if a.Human() && r.Archived && !revised.Archived {
		return r.ArchivedBy.mayUndo(a, "the resource "+r.Name+" was archived")
	}
	if a.Human() {
		return nil
	}
	allowed := r.Policy
	allowed.Approvals = max(r.Approvals, revised.Approvals)
	allowed.HumanApprovals = max(r.HumanApprovals, revised.HumanApprovals)
	allowed.ReviewWindow = max(r.ReviewWindow, revised.ReviewWindow)
	allowed.Mode = modes[max(slices.Index(modes, r.Mode), slices.Index(modes, revised.Mode))]
	if reflect.DeepEqual(allowed, revised) {
		return nil
	}
	return api.Errorf(api.CodeForbidden,
		"an agent may only raise approvals, human_approvals and review_window, make mode stricter, and edit description").
		WithHint("Ask a human who owns %s, or an operator.", r.Name)
}

// MadeOwner gives a principal once a has named it an owner of a resource.
func MadeOwner(a Actor, owner Lineage, resource string) (Principal, error) {
	p := owner.Self()
	if err := NotRetired(owner); err != nil {
		return p, err
	}
	if p.keeps(AdminScope, time.Time{}) {
		return p, nil
	}
	return p.Given(a, a.Grants(Scopes{{Own, resource}}, time.Time{}))
}

// NoLongerOwner gives p once a has taken it off the owners of a resource.
func NoLongerOwner(a Actor, p Principal, resource string) Principal {
	own := Scope{Own, resource}
	p.Grants = slices.DeleteFunc(slices.Clone(p.Grants), func(g Grant) bool { return g.Scope == own })
	return p.withRemoval(Removal{a.Decider(), own})
}

// MayOweReview reports whether any proposal on r could be waiting for a.
func (r Resource) MayOweReview(a Actor) bool {
	return a.Operator() || a.Viewing != "" || r.OwnedBy(a) || r.Veto == api.VetoAnyone && a.Can(Review, r.Name)
}
