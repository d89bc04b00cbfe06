package identity

import (
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var listPrincipals = &engine.Op[api.ListPrincipalsRequest, api.PrincipalList, api.None]{
	Route: api.ListPrincipals, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListPrincipalsRequest, _ api.None) (out api.PrincipalList, err error) {
		filter, err := principalFilter(v, in)
		if err != nil {
			return out, err
		}
		fetch, err := fetchKnown(v, filter)
		if err != nil {
			return out, err
		}
		out.Principals, out.Next, err = engine.List[store.Listed, api.Principal]{
			Fetch: fetch,
			ID:    func(p store.Listed) int64 { return p.ID },
			Keep:  func(p store.Listed) (bool, error) { return isFound(v, p, filter) },
			Show:  func(p store.Listed) (api.Principal, error) { return show(v, p.Name) },
		}.Page(in.Page)
		return out, err
	},
}

func principalFilter(v *engine.View, in api.ListPrincipalsRequest) (filter store.PrincipalFilter, err error) {
	filter = store.PrincipalFilter{
		Kind: in.Kind, State: in.State, Retired: in.Retired || in.State == api.Retired, Space: v.Actor.Viewing,
		Find: strings.ToLower(strings.TrimPrefix(strings.TrimSpace(in.Find), "@")),
	}
	if filter.Family, err = FamilyNamed(v, in.Family); err != nil {
		return filter, err
	}
	if filter.Parent, err = v.PrincipalFilter("parent", in.Parent); err != nil {
		return filter, err
	}
	filter.Sponsor, err = v.PrincipalFilter("sponsor", in.Sponsor)
	return filter, err
}

// isFound decides what the store could only narrow, and whether the caller may know of the principal.
func isFound(v *engine.View, p store.Listed, filter store.PrincipalFilter) (bool, error) {
	if !strings.Contains(p.Name, filter.Find) && !strings.Contains(strings.ToLower(p.Task), filter.Find) {
		return false, nil
	}
	l, err := v.Tx.Lineage(p.Name)
	if err != nil {
		return false, err
	}
	return v.Actor.Knows(l) && (filter.State == "" || l.At(v.Now).Standing() == filter.State), nil
}
