package board

import (
	"errors"
	"fmt"
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// mentioned gives those whom body mentions and who can read the thread. The
// warning is the same for a name that is unknown and one that cannot read.
func mentioned(v *engine.View, body string, t policy.Thread) (names, warnings []string, err error) {
	mentions := policy.Mentions(body)
	if len(mentions) == 0 {
		return nil, nil, nil
	}
	if len(mentions) > policy.MaxMentions {
		mentions = mentions[:policy.MaxMentions]
		warnings = append(warnings, fmt.Sprintf("only the first %d mentions notify anyone", policy.MaxMentions))
	}
	resources, err := engine.Each(t.Resources, v.Tx.Resource)
	if err != nil {
		return nil, nil, err
	}
	for _, mention := range mentions {
		meant, err := meantBy(v, mention, t)
		if err != nil {
			return nil, nil, err
		}
		before := len(names)
		for _, a := range meant {
			if policy.HearsMention(a, t, resources) {
				names = append(names, a.Name())
			}
		}
		if len(names) == before {
			warnings = append(warnings, fmt.Sprintf("@%s was not notified: nobody of that name can read this thread", policy.Unpunctuated(mention)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), warnings, nil
}

func meantBy(v *engine.View, mention string, t policy.Thread) ([]policy.Actor, error) {
	if policy.Unpunctuated(mention) == policy.Operators {
		return inChargeOf(v, t)
	}
	for _, short := range slices.Compact([]string{mention, policy.Unpunctuated(mention)}) {
		name, err := v.PrincipalMeant(short)
		if err != nil {
			return nil, err
		}
		if l, err := v.Tx.Lineage(name); !errors.Is(err, store.ErrNotFound) {
			return []policy.Actor{l.At(v.Now)}, err
		}
	}
	return nil, nil
}

// inChargeOf gives the stewards of a thread's space or, where there are none, the operators.
func inChargeOf(v *engine.View, t policy.Thread) ([]policy.Actor, error) {
	spaces, err := v.Tx.SpaceNames()
	if err != nil {
		return nil, err
	}
	names, err := v.FirstInCharge(t.In(spaces))
	if err != nil {
		return nil, err
	}
	return v.Actors(names)
}
