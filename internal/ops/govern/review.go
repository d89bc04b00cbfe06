package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// ReviewsOwed gives the oldest proposals that wait for the caller to approve or close them.
func ReviewsOwed(v *engine.View) ([]api.Proposal, error) {
	resources, err := v.Tx.Resources()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range resources {
		if r.MayOweReview(v.Actor) {
			names = append(names, r.Name)
		}
	}
	ids, err := v.Tx.UnsettledOn(names)
	if err != nil {
		return nil, err
	}
	owed := []api.Proposal{}
	notWaiting := map[string]policy.Proposal{} // by proposer: one that speaks for its like
	for _, id := range ids {
		p, err := v.Tx.Proposal(id)
		if err != nil {
			return nil, err
		}
		like, known := notWaiting[p.Proposer]
		if known && p.Untouched() && slices.Equal(p.Resources, like.Resources) && !p.RevisedAt.Before(like.RevisedAt) {
			continue
		}
		c, err := caseOf(v, p)
		if err != nil {
			return nil, err
		}
		s := c.Assess()
		if c.SpeaksForItsLike(s, v.Actor.Name()) {
			notWaiting[p.Proposer] = p
		}
		if !c.Awaits(s, v.Actor.Name()) || !c.Thread().Readable(v.Actor, c.On) {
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
