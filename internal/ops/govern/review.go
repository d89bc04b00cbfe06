package govern

import (
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// ReviewsOwed gives the oldest proposals that wait for the caller to approve or close them.
func ReviewsOwed(v *engine.View) ([]api.Proposal, error) {
	ids, err := mayAwaitCaller(v)
	if err != nil {
		return nil, err
	}
	owed := []api.Proposal{}
	cases := newSurvey(v)
	for _, id := range ids {
		c, err := cases.byID(id)
		if err != nil {
			return nil, err
		}
		if !c.Thread().Readable(v.Actor, c.On) || !c.Awaits(c.Assess(), v.Actor.Name()) {
			continue
		}
		shown, err := showProposal(v, c)
		if err != nil {
			return nil, err
		}
		if owed = append(owed, shown); len(owed) == engine.UsualPage {
			break
		}
	}
	return owed, nil
}

// mayAwaitCaller gives the unsettled proposals, oldest first, but for whole groups that wait for others.
func mayAwaitCaller(v *engine.View) (ids []int64, err error) {
	resources, err := v.Tx.Resources()
	if err != nil {
		return nil, err
	}
	for _, r := range resources {
		if !r.MayOweReview(v.Actor) {
			continue
		}
		groups, err := alikeOn(v, r.Name)
		if err != nil {
			return nil, err
		}
		for _, g := range groups {
			spared, err := g.spares(v)
			if err != nil {
				return nil, err
			}
			if !spared {
				ids = append(ids, g.ids...)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// alike is untouched proposals with one proposer and the same resources, or else a single proposal.
type alike struct {
	earliest policy.Proposal // to be revised
	ids      []int64
}

func (g alike) spares(v *engine.View) (bool, error) {
	if len(g.ids) == 1 {
		return false, nil
	}
	c, err := caseOf(v, g.earliest)
	return err == nil && c.SpeaksForItsLike(c.Assess(), v.Actor.Name()), err
}

func alikeOn(v *engine.View, resource string) ([]alike, error) {
	return store.Remember(v.Tx, "alike on", resource, func() (groups []alike, err error) {
		ids, err := v.Tx.UnsettledOn([]string{resource})
		if err != nil {
			return nil, err
		}
		index := map[string]int{}
		for _, id := range ids {
			p, err := v.Tx.Proposal(id)
			if err != nil {
				return nil, err
			}
			key := p.Proposer + " " + strings.Join(p.Resources, " ")
			i, known := index[key]
			if !known || !p.Untouched() {
				i, groups = len(groups), append(groups, alike{earliest: p})
			}
			if p.Untouched() {
				index[key] = i
			}
			if p.RevisedAt.Before(groups[i].earliest.RevisedAt) {
				groups[i].earliest = p
			}
			groups[i].ids = append(groups[i].ids, id)
		}
		return groups, nil
	})
}
