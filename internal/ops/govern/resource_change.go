package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
)

// reviseResource logs and stores r with what the request sets. r is new if it has no id.
func reviseResource(w *engine.Writer, in api.ResourceRequest, r policy.Resource) (int64, error) {
	revised, err := revisedResource(w.View, in, r)
	if err != nil {
		return 0, err
	}
	if !revised.Archived {
		if err := w.SpaceOpen(r.Name); err != nil {
			return 0, err
		}
	}
	entry := engine.Entry{
		Event:  &event.ResourceUpdated{Policy: &revised.Policy},
		Target: event.OnResource.Named(r.Name),
		Texts:  event.Texts{event.Revised(event.TextDescription, "description", r.Description, revised.Description)},
	}
	if m := revised.Match; in.Match != nil {
		entry.Texts = append(entry.Texts, event.Names("match", slices.Concat(m.Commands, m.Except, m.Tools, m.Paths, []string{m.Repo})...))
	}
	earlierOwners := r.Owners
	if r.ID == 0 {
		revised.ID, earlierOwners = w.NextID(), nil
		entry.Event = &event.ResourceCreated{Policy: &revised.Policy}
		entry.Texts = append(entry.Texts, event.Names("name", r.Name))
	} else if err := prepareRevision(w, r, revised); err != nil {
		return 0, err
	}
	if err := mayUseBoard(w.View, r, revised); err != nil {
		return 0, err
	}
	if revised.Described, err = w.Log(entry); err != nil {
		return 0, err
	}
	if err := changeOwners(w, r.Name, earlierOwners, revised.Owners); err != nil {
		return 0, err
	}
	w.Wake(resourceTopics(r.Name)...)
	return revised.Described, w.Tx.PutResource(revised)
}

// PolicyFor gives the policy that a request would make from the defaults, so that a form can show it before it is sent.
func PolicyFor(in api.ResourceRequest, creator string) (api.Policy, error) {
	archived := in.Archived != nil && *in.Archived
	in.Archived = nil // which would ask who archives it
	r, err := policy.Resource{Policy: policy.DefaultPolicy(creator)}.Revised(policy.Actor{}, in)
	r.Archived = archived
	return r.Policy, err
}

// revisedResource reads short names in the request as those of the resource's space, where it has them.
func revisedResource(v *engine.View, in api.ResourceRequest, r policy.Resource) (policy.Resource, error) {
	revised, err := r.Revised(v.Actor, in)
	space := v.Actor.SpaceOf(r.Name)
	if err != nil || space == "" {
		return revised, err
	}
	within := v.Within(space)
	if in.Board != "" {
		if revised.Board, err = within.BoardMeant(revised.Board); err != nil {
			return revised, err
		}
	}
	if in.Owners != nil {
		revised.Owners, err = engine.Each(revised.Owners, within.PrincipalMeant)
		slices.Sort(revised.Owners)
		revised.Owners = slices.Compact(revised.Owners)
	}
	return revised, err
}

// prepareRevision records what has expired under the old policy, which the new one could otherwise bring back.
func prepareRevision(w *engine.Writer, r, revised policy.Resource) error {
	if err := r.MayRevise(w.Actor, revised.Policy); err != nil {
		return err
	}
	return recordExpiriesOn(w, r.Name)
}

// mayUseBoard checks the board on which a resource's proposals will appear, which is as good as posting there.
func mayUseBoard(v *engine.View, r, revised policy.Resource) error {
	if revised.Board != r.Board {
		if _, err := board.Named(v, "board", revised.Board); err != nil {
			return err
		}
		if err := v.Actor.Need(policy.Post, revised.Board); err != nil {
			return err
		}
	}
	b, err := v.Tx.Board(revised.Board)
	if err != nil || revised.Archived {
		return err
	}
	return b.Open()
}

// changeOwners grants own to those who are newly named, and takes it from those who are no longer.
// Those who leave come last, since the caller may be one.
func changeOwners(w *engine.Writer, resource string, before, after []string) error {
	for _, name := range slices.Concat(after, before) {
		isOwner := slices.Contains(after, name)
		if isOwner == slices.Contains(before, name) {
			continue
		}
		l, err := identity.Named(w.View, "owners", name)
		if err != nil {
			return err
		}
		p := policy.NoLongerOwner(w.Actor, l.Self(), resource)
		if isOwner {
			if p, err = policy.MadeOwner(w.Actor, l, resource); err != nil {
				return err
			}
		}
		if err := identity.Update(w, p); err != nil {
			return err
		}
	}
	return nil
}
