package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func showResource(r policy.Resource) (api.Resource, error) {
	return api.Resource{ID: r.ID, Name: r.Name, Description: r.Description, Policy: r.Policy}, nil
}

// resources loads resources that are known to exist, whoever asks.
func (v *view) resources(names []string) ([]policy.Resource, error) {
	return each(names, v.tx.Resource)
}

// resource loads a resource that the caller can see.
func (v *view) resource(field, name string) (policy.Resource, error) {
	name, err := policy.ParseName(field, name)
	if err != nil {
		return policy.Resource{}, err
	}
	v.target = target("resource", name)
	r, err := v.tx.Resource(name)
	if err == nil && r.Visible(v.actor) || err != nil && !errors.Is(err, store.ErrNotFound) {
		return r, err
	}
	all, err := v.tx.Resources()
	if err != nil {
		return policy.Resource{}, err
	}
	var visible []string
	for _, r := range all {
		if r.Visible(v.actor) {
			visible = append(visible, r.Name)
		}
	}
	return policy.Resource{}, policy.Suggest(policy.NotFoundIn(field, "resource", name), name, visible)
}

// resourceFilter is resource for a filter that may be left out.
func (v *view) resourceFilter(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	r, err := v.resource("resource", name)
	return r.Name, err
}

// site loads a resource with all that stands on it, its queue included.
func (v *view) site(name string) (policy.ResourceState, error) {
	s, err := v.tx.ResourceState(name, v.now)
	if err == nil {
		s.Queue, err = v.tx.Queue(name, v.now)
	}
	return s, err
}

// CreateResource makes a resource.
func (c *Core) CreateResource(ctx context.Context, call Call, in api.ResourceRequest) (api.Resource, error) {
	return write(ctx, c, call, api.CreateResource, in, ordinary, func(w *writer) (api.Resource, error) {
		name, err := policy.ParseNewName("name", in.Name)
		if err != nil {
			return api.Resource{}, err
		}
		w.target = target("resource", name)
		if err := w.actor.Need(policy.Own, name); err != nil {
			return api.Resource{}, err
		}
		return w.changeResource(name, func() (int64, error) {
			_, err := w.tx.Resource(name)
			if err := free(err, "resource", name); err != nil {
				return 0, err
			}
			return w.reviseResource(policy.Resource{Name: name, Policy: policy.DefaultPolicy(w.actor.Name())}, in)
		})
	})
}

// UpdateResource changes or archives a resource.
func (c *Core) UpdateResource(ctx context.Context, call Call, in api.ResourceRequest) (api.Resource, error) {
	return write(ctx, c, call, api.UpdateResource, in, ordinary, func(w *writer) (api.Resource, error) {
		r, err := w.resource("name", in.Name)
		if err := cmp.Or(err, r.MayManage(w.actor)); err != nil {
			return api.Resource{}, err
		}
		return w.changeResource(r.Name, func() (int64, error) { return w.reviseResource(r, in) })
	})
}

func (w *writer) changeResource(name string, change func() (int64, error)) (api.Resource, error) {
	if _, err := w.once(change); err != nil {
		return api.Resource{}, err
	}
	r, err := w.tx.Resource(name)
	if err != nil {
		return api.Resource{}, err
	}
	return showResource(r)
}

// reviseResource logs and stores r with what the request sets. r is new if it has no id.
func (w *writer) reviseResource(r policy.Resource, in api.ResourceRequest) (_ int64, err error) {
	action, owners := "resource.update", r.Owners
	next, err := r.Revised(in)
	if err != nil {
		return 0, err
	}
	if r.ID == 0 {
		action, owners = "resource.create", nil
	} else if err := cmp.Or(r.MayRevise(w.actor, next.Policy), w.recordExpiriesOn(r.Name)); err != nil {
		return 0, err
	}
	if next.Board != r.Board {
		// Its proposals will appear there, which is as good as posting.
		if _, err := w.board("board", next.Board); err != nil {
			return 0, err
		}
		if err := w.actor.Need(policy.Post, next.Board); err != nil {
			return 0, err
		}
	}
	if !next.Archived {
		if err := w.boardOpen(policy.Thread{Board: next.Board}); err != nil {
			return 0, err
		}
	}
	if r.ID == 0 {
		next.ID = w.nextID()
	}
	next.Described, err = w.log(entry{
		action: action, target: target("resource", r.Name), details: details{Policy: &next.Policy},
		texts: []text{{store.TextDescription, "description", next.Description}},
	})
	if err == nil {
		err = w.changeOwners(r.Name, owners, next.Owners)
	}
	if err != nil {
		return 0, err
	}
	w.wake(topicResource(r.Name))
	return next.Described, w.tx.PutResource(next)
}

// changeOwners grants own to those who are newly named, and takes it from those who are no longer.
func (w *writer) changeOwners(resource string, before, after []string) error {
	for _, name := range slices.Concat(before, after) {
		owner := slices.Contains(after, name)
		if owner == slices.Contains(before, name) {
			continue
		}
		l, err := w.principal("owners", name)
		if err == nil && owner {
			err = policy.NotRetired(l)
		}
		if err != nil {
			return err
		}
		p := l.Self()
		p.Grants = policy.OwnerGrants(p, resource, owner, w.now)
		if _, err := w.updatePrincipal(p); err != nil {
			return err
		}
	}
	return nil
}

// ListResources lists the resources that the caller can see.
func (c *Core) ListResources(ctx context.Context, call Call, in api.ListRequest) (api.ResourceList, error) {
	return read(ctx, c, call, api.ListResources.Name, func(v *view) (api.ResourceList, error) { return v.listResources(in) })
}

func (v *view) listResources(in api.ListRequest) (out api.ResourceList, err error) {
	resources, err := v.tx.Resources()
	if err != nil {
		return out, err
	}
	out.Resources, out.Next, err = pageOf(inMemory(resources, func(r policy.Resource) int64 { return r.ID }, func(r policy.Resource) bool {
		return r.Visible(v.actor) && (in.Archived || !r.Archived)
	}), in.Page, showResource)
	return out, err
}

// GetResource shows a resource with what stands on it.
func (c *Core) GetResource(ctx context.Context, call Call, in api.ByName) (api.ResourceDetail, error) {
	return read(ctx, c, call, api.GetResource.Name, func(v *view) (out api.ResourceDetail, err error) {
		r, err := v.resource("name", in.Name)
		if err != nil {
			return out, err
		}
		site, siteErr := v.site(r.Name)
		holds, holdsErr := v.listHolds(api.ListHoldsRequest{Resource: r.Name, Page: api.Page{Limit: maxLimit}})
		shown, shownErr := showResource(r)
		leases, leasesErr := each(site.Live(v.now), v.showLease)
		out = api.ResourceDetail{Resource: shown, Holds: holds.Holds, Leases: leases, Queue: []string{}, BlockedBy: []int64{}}
		for _, w := range site.Waiting(v.now) {
			out.Queue = append(out.Queue, w.Holder)
		}
		for _, p := range site.Blockers(v.now) {
			out.BlockedBy = append(out.BlockedBy, p.ID)
		}
		return out, cmp.Or(siteErr, holdsErr, shownErr, leasesErr)
	})
}
