package engine

import (
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// These read names as a member of a space means them, so that its calls are the same in every space.

// NewName reads the name of a board, a resource or a principal that the caller is making. A member's is in its space.
func (v *View) NewName(field, s string) (string, error) {
	name, err := policy.NewNameIn(v.Actor.Space(), field, s)
	if err != nil {
		return "", err
	}
	return policy.NewNameIn(v.Actor.SpaceOf(name), field, name)
}

// Within gives a view that is good only for reading names as a member of a space would mean them.
func (v *View) Within(space string) *View {
	return v.As(policy.Lineage{{Space: policy.Space{Name: space}}}.At(v.Now))
}

// BoardMeant gives the board of the caller's space that has a short name, or else the name as it is.
func (v *View) BoardMeant(name string) (string, error) {
	own := policy.Within(v.Actor.Space(), name)
	if own == name {
		return name, nil
	}
	if exists, err := v.Tx.BoardNames(); err != nil || !exists[own] {
		return name, err
	}
	return own, nil
}

// ResourceMeant is BoardMeant for a resource. Where one outside the space has that very name, prevails says whether that is meant.
func (v *View) ResourceMeant(name string, prevails func(policy.Resource) bool) (string, error) {
	own := policy.Within(v.Actor.Space(), name)
	if own == name {
		return name, nil
	}
	exists, err := v.Tx.ResourceNames()
	if err != nil || !exists[own] {
		return name, err
	}
	if !exists[name] {
		return own, nil
	}
	if outside, err := v.Tx.Resource(name); err != nil || prevails(outside) {
		return name, err
	}
	return own, nil
}

// PrincipalMeant is BoardMeant for a principal. No member can take the place of a person by its short name.
func (v *View) PrincipalMeant(name string) (string, error) {
	if v.Actor.Lineage == nil || policy.Within(v.Actor.Space(), name) == name {
		return name, nil
	}
	outside, err := v.Tx.Lineage(name)
	if err != nil && !errors.Is(err, store.ErrNotFound) || err == nil && outside.Self().Kind == api.Human {
		return name, err
	}
	own := policy.Within(v.Actor.Space(), name)
	if exists, err := v.exists(policy.DM, own); err != nil || !exists {
		return name, err
	}
	return own, nil
}

// PrincipalFilter reads a principal's name that may be left out.
func (v *View) PrincipalFilter(field, s string) (string, error) {
	name, err := policy.ParseFilter(field, s)
	if err != nil || name == "" {
		return "", err
	}
	return v.PrincipalMeant(name)
}

// ScopesIn reads the scopes that giver means for a member of a space, or with "" for anyone else.
func (v *View) ScopesIn(space string, giver policy.Actor, field string, in []string) (policy.Scopes, error) {
	scopes, err := policy.ParseScopesAsWritten(field, in)
	if err != nil || scopes == nil {
		return nil, err
	}
	scopes = policy.Holder{Space: space, Exists: func(verb policy.Verb, name string) bool {
		exists, lookErr := v.exists(verb, name)
		err = errors.Join(err, lookErr)
		return exists
	}}.Confine(giver, scopes)
	return scopes, err
}

func (v *View) exists(verb policy.Verb, name string) (bool, error) {
	switch {
	case verb.OnResources():
		names, err := v.Tx.ResourceNames()
		return names[name], err
	case verb != policy.DM:
		names, err := v.Tx.BoardNames()
		return names[name], err
	}
	_, err := v.Tx.Lineage(name)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// SpaceOpen refuses to make or reopen something under a name that a closed space owns.
func (v *View) SpaceOpen(name string) error {
	space, err := v.Tx.SpaceOf(name)
	if err != nil {
		return err
	}
	return space.Open(v.Now)
}
