package identity

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var getFamily = &engine.Op[api.ByFamily, api.Family, string]{
	Route: api.GetFamily, Access: policy.ByAncestry, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByFamily) (string, error) { return overseenFamily(v, in.Family) },
	Show: func(v *engine.View, _ api.ByFamily, family string) (api.Family, error) {
		f, err := v.Tx.Family(family)
		if err != nil {
			return api.Family{}, err
		}
		return showFamily(v, f)
	},
}

var listFamilies = &engine.Op[api.Page, api.FamilyList, api.None]{
	Route: api.ListFamilies, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.Page, _ api.None) (out api.FamilyList, err error) {
		filter := store.FamilyFilter{Space: v.Actor.Viewing}
		if filter.Space == "" && !v.Actor.Operator() {
			filter.Sponsor, filter.OrInSpaces = v.Actor.Name(), v.Actor.InCharge()
		}
		out.Families, out.Next, err = engine.List[store.FamilyCount, api.Family]{
			Fetch: func(w store.Window) ([]store.FamilyCount, error) { return v.Tx.Families(filter, w) },
			ID:    func(f store.FamilyCount) int64 { return f.FirstID },
			Keep: func(f store.FamilyCount) (bool, error) {
				l, err := v.Tx.Lineage(f.First)
				return err == nil && l.State() != api.Retired && v.Actor.Oversees(l), err
			},
			Show: func(f store.FamilyCount) (api.Family, error) { return showFamily(v, f) },
		}.Page(in)
		if err != nil {
			return out, err
		}
		out.Sponsors, err = sponsorships(v)
		return out, err
	},
}

// sponsorships counts, for each sponsor, the agents that the caller oversees.
func sponsorships(v *engine.View) (out []api.Sponsorship, err error) {
	counts, err := v.Tx.SponsorCounts()
	if err != nil {
		return nil, err
	}
	for _, c := range counts {
		space, err := v.Tx.Space(c.Space)
		if err != nil {
			return nil, err
		}
		switch last := len(out) - 1; {
		case space.Closed.Event != 0, !v.Actor.OverseesAgentsOf(c.Sponsor, c.Space):
		case last >= 0 && out[last].Sponsor == c.Sponsor:
			out[last].Agents += c.Agents
		default:
			out = append(out, c.Sponsorship)
		}
	}
	return out, nil
}

func showFamily(v *engine.View, f store.FamilyCount) (out api.Family, err error) {
	out = api.Family{Name: f.Name, Members: f.Members}
	top, err := topOf(v, f)
	if err != nil {
		return out, err
	}
	closed, err := closedOrigins(v, top)
	if err != nil {
		return out, err
	}
	if policy.IsOrigin(f.Name) {
		if closed[f.Name], err = v.Tx.ClosedOrigin(f.Name); err != nil {
			return out, err
		}
	}
	out.Sponsor, out.Restraint = top.Sponsor(), closed.Of(f.Name)
	if stops := top.Stops(closed); len(stops) > 0 && out.Restraint == nil {
		out.Restraint = &stops[0]
	}
	out.Suspended = f.Members > 0 && (f.Active == 0 || out.Restraint != nil)
	return out, nil
}

// topOf gives the line whose stops reach all of a family: that of its topmost agent, or of the one whom its members joined.
func topOf(v *engine.View, f store.FamilyCount) (policy.Lineage, error) {
	if !policy.IsOrigin(f.Name) {
		return v.Tx.Lineage(f.Name)
	}
	if f.First == "" { // only an invite's family is known without members
		id, err := inviteOf(f.Name)
		if err != nil {
			return nil, err
		}
		_, maker, err := loadInvite(v, id)
		return maker, err
	}
	first, err := v.Tx.Lineage(f.First)
	if err != nil {
		return nil, err
	}
	return first[1:], nil
}

func stopsAbove(v *engine.View, f store.FamilyCount) ([]api.Restraint, error) {
	top, err := topOf(v, f)
	if err != nil {
		return nil, err
	}
	closed, err := closedOrigins(v, top)
	return top.Stops(closed), err
}
