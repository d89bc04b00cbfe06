package policy

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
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

// DefaultPolicy is the policy of a new resource.
func DefaultPolicy(creator string) api.Policy {
	return api.Policy{
		Owners: []string{creator}, Board: Governance, Mode: api.ModeProposal, Approvals: 1,
		ReviewWindow: api.Duration(time.Minute), Veto: api.VetoOwners, OnHold: api.OnHoldStop,
		Reads: api.ReadsGated, MaxLease: api.Duration(8 * time.Hour), WaveCount: 5, WaveWithin: api.Duration(time.Minute),
	}
}

// Set changes a field unless the request left its value out.
func Set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// Revised gives r with the fields that the request sets.
func (r Resource) Revised(in api.ResourceRequest) (Resource, error) {
	Set(&r.Description, in.Description)
	p := &r.Policy
	var matchErr error
	if in.Match != nil {
		p.Match, matchErr = ParseMatch(*in.Match)
	}
	owners, ownersErr := ParseNames("owners", in.Owners)
	board, boardErr := ParseFilter("board", in.Board)
	if in.Owners != nil {
		p.Owners = slices.Sorted(slices.Values(owners))
	}
	p.Board, p.Mode, p.Veto = cmp.Or(board, p.Board), cmp.Or(in.Mode, p.Mode), cmp.Or(in.Veto, p.Veto)
	p.OnHold, p.Reads = cmp.Or(in.OnHold, p.OnHold), cmp.Or(in.Reads, p.Reads)
	Set(&p.Approvals, in.Approvals)
	Set(&p.HumanApprovals, in.HumanApprovals)
	Set(&p.ReviewWindow, in.ReviewWindow)
	Set(&p.AncestorsApprove, in.AncestorsApprove)
	Set(&p.Capacity, in.Capacity)
	Set(&p.MaxLease, in.MaxLease)
	Set(&p.WaveCount, in.WaveCount)
	Set(&p.WaveWithin, in.WaveWithin)
	Set(&p.WaveHold, in.WaveHold)
	Set(&p.Archived, in.Archived)
	return r, cmp.Or(ownersErr, boardErr, matchErr, validPolicy(*p))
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
	return slices.Contains(r.Owners, a.Name()) || a.Can(Read, r.Board) ||
		a.Can(Use, r.Name) || a.Can(Review, r.Name) || a.Can(Signal, r.Name)
}

// OwnedBy reports whether a is one of r's owners, and in a position to review it.
func (r Resource) OwnedBy(a Actor) bool {
	return slices.Contains(r.Owners, a.Name()) && a.Can(Review, r.Name)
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
	if a.Operator() {
		return nil
	}
	if !slices.Contains(r.Owners, a.Name()) {
		return api.Errorf(api.CodeForbidden, "%s does not own %s", a.Name(), r.Name).WithHint("Ask %s.", words.List(r.Owners, "or"))
	}
	return a.Need(Own, r.Name)
}

// MayRevise says whether a, who may manage r, may give it the policy next.
// An agent may only make a policy stricter, in four ways.
func (r Resource) MayRevise(a Actor, next api.Policy) error {
	if a.Human() {
		return nil
	}
	allowed := r.Policy
	allowed.Approvals = max(r.Approvals, next.Approvals)
	allowed.HumanApprovals = max(r.HumanApprovals, next.HumanApprovals)
	allowed.ReviewWindow = max(r.ReviewWindow, next.ReviewWindow)
	allowed.Mode = modes[max(slices.Index(modes, r.Mode), slices.Index(modes, next.Mode))]
	if reflect.DeepEqual(allowed, next) {
		return nil
	}
	return api.Errorf(api.CodeForbidden,
		"an agent may only raise approvals, human_approvals and review_window, make mode stricter, and edit description").
		WithHint("Ask a human who owns %s, or an operator.", r.Name)
}

// OwnerGrants gives the grants of a principal that has been named an owner of
// a resource, or is one no longer.
func OwnerGrants(p Principal, resource string, owner bool, now time.Time) []Grant {
	own := Scope{Own, resource}
	if owner && slices.Contains(p.Grants, Grant{Scope: AdminScope}) {
		return p.Grants
	}
	if owner {
		return AddGrants(p.Grants, Scopes{own}, time.Time{}, now)
	}
	return slices.DeleteFunc(slices.Clone(p.Grants), func(g Grant) bool { return g.Scope == own })
}

// MayOweReview reports whether any proposal on r could be waiting for a.
func (r Resource) MayOweReview(a Actor) bool {
	return a.Operator() || r.OwnedBy(a) || r.Veto == api.VetoAnyone && a.Can(Review, r.Name)
}
