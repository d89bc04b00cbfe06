package identity

import (
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/storage/store"
)

// fetchKnown lists principals for a caller. One that knows few has only those loaded, and not the whole fleet gone through.
func fetchKnown(v *engine.View, filter store.PrincipalFilter) (engine.Fetch[store.Listed], error) {
	ids, few, err := fewKnown(v)
	if err != nil || !few {
		return func(w store.Window) ([]store.Listed, error) { return v.Tx.Listing(filter, w) }, err
	}
	return func(w store.Window) (found []store.Listed, err error) {
		for _, filter.ID = range ids {
			if filter.ID <= w.From || len(found) == w.Limit {
				continue
			}
			one, err := v.Tx.Listing(filter, store.Window{Limit: 1})
			if err != nil {
				return nil, err
			}
			found = append(found, one...)
		}
		return found, nil
	}, nil
}

// fewKnown gives, in order, ids among which are all that the caller knows, if those are few.
func fewKnown(v *engine.View) (ids []int64, few bool, err error) {
	const most = 200
	prefixes := v.Actor.KnownPrefixes()
	if slices.Contains(prefixes, "") {
		return nil, false, nil
	}
	if ids, err = v.Tx.IDsBelow(v.Actor.Name(), most); err != nil {
		return nil, false, err
	}
	for _, prefix := range prefixes {
		named, err := v.Tx.IDsNamed(prefix, most)
		if ids = append(ids, named...); err != nil || len(ids) >= most {
			return nil, false, err
		}
	}
	for _, p := range v.Actor.Lineage {
		ids = append(ids, p.ID)
	}
	few = len(ids) < most
	slices.Sort(ids)
	return slices.Compact(ids), few, nil
}
