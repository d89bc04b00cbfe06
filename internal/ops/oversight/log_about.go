package oversight

import (
	"errors"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// subjectsMeant reads the log's about filter. A bare name means both the principal and the resource that have it.
func subjectsMeant(v *engine.View, about string) ([]event.Target, error) {
	if about == "" {
		return nil, nil
	}
	kinds, what := []event.TargetKind{event.OnPrincipal, event.OnResource}, "principal or resource"
	if strings.Contains(about, ":") {
		kind, rest := event.Target(about).Split()
		if kind != event.OnPrincipal && kind != event.OnResource {
			return nil, api.Invalid("about", "must be a name, principal:NAME or resource:NAME")
		}
		kinds, what, about = []event.TargetKind{kind}, string(kind), rest
	}
	name, err := policy.ParseName("about", about)
	if err != nil {
		return nil, err
	}
	var subjects []event.Target
	for _, kind := range kinds {
		some, err := subjectsNamed(v, kind, name)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, some...)
	}
	if len(subjects) == 0 {
		return nil, policy.NotFoundIn("about", what, name).WithHint("Check its spelling.")
	}
	return subjects, nil
}

// subjectsNamed gives nothing for a name that is unknown. A principal comes with the origin whose stops reach it.
func subjectsNamed(v *engine.View, kind event.TargetKind, name string) ([]event.Target, error) {
	subjects := []event.Target{kind.Named(v.Actor.VeilOn().Name(name))} // no event concerns a stranger by that name
	if !v.Actor.InChargeOf(name) || name == policy.SystemName {
		return subjects, nil // a steward does not learn here what exists outside its space
	}
	if kind == event.OnResource {
		exists, err := v.Tx.ResourceNames()
		if err != nil || !exists[name] {
			return nil, err
		}
		return subjects, nil
	}
	l, err := v.Tx.Lineage(name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if origin := l.Self().Origin; origin != "" {
		subjects = append(subjects, event.Target(origin))
	}
	return subjects, nil
}
