package govern

import (
	"errors"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

var createResource = &engine.Op[api.ResourceRequest, api.Resource, policy.Resource]{
	Route: api.CreateResource, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.ResourceRequest) (policy.Resource, error) {
		name, err := v.NewName("name", in.Name)
		if err != nil {
			return policy.Resource{}, err
		}
		v.Target = event.OnResource.Named(name)
		return policy.NewResource(v.Actor, name), v.Actor.Need(policy.Own, name)
	},
	Apply: func(w *engine.Writer, in api.ResourceRequest, r policy.Resource) (int64, error) {
		_, err := w.Tx.Resource(r.Name)
		if err := engine.NameFree(err, "resource", r.Name); err != nil {
			return 0, err
		}
		return reviseResource(w, in, r)
	},
	Show: showStoredResource,
}

var updateResource = &engine.Op[api.ResourceRequest, api.Resource, policy.Resource]{
	Route: api.UpdateResource, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Authorize: func(v *engine.View, in api.ResourceRequest) (policy.Resource, error) {
		r, err := Resource(v, "name", in.Name)
		if err != nil {
			return r, err
		}
		return r, r.MayManage(v.Actor)
	},
	Apply: reviseResource,
	Show:  showStoredResource,
}

var listResources = &engine.Op[api.ListRequest, api.ResourceList, api.None]{
	Route: api.ListResources, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.ListRequest, _ api.None) (api.ResourceList, error) {
		return ListResources(v, in)
	},
}

// getResource shows a resource with what stands on it.
var getResource = &engine.Op[api.ByName, api.ResourceDetail, policy.Resource]{
	Route: api.GetResource, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByName) (policy.Resource, error) { return Resource(v, "name", in.Name) },
	Show: func(v *engine.View, _ api.ByName, r policy.Resource) (api.ResourceDetail, error) {
		state, err := wholeState(v, r.Name)
		if err != nil {
			return api.ResourceDetail{}, err
		}
		holds, err := visibleHolds(v, store.HoldFilter{Resource: r.Name, StandAt: v.Now})
		if err != nil {
			return api.ResourceDetail{}, err
		}
		out := api.ResourceDetail{Resource: showResource(v, r), Queue: []string{}, BlockedBy: []int64{}}
		if out.Holds, err = engine.Each(holds, func(h policy.Hold) (api.Hold, error) { return showHold(v, h) }); err != nil {
			return out, err
		}
		if out.Leases, err = engine.Each(state.Live(v.Now), newLeaseStops(v).show); err != nil {
			return out, err
		}
		for _, w := range state.Waiting(v.Now) {
			out.Queue = append(out.Queue, state.Veil.Name(w.Holder))
		}
		for _, p := range state.Blockers(v.Now) {
			out.BlockedBy = append(out.BlockedBy, p.ID)
		}
		return out, nil
	},
}

// ListResources lists the resources that the caller can see.
func ListResources(v *engine.View, in api.ListRequest) (out api.ResourceList, err error) {
	resources, err := v.Tx.Resources()
	if err != nil {
		return out, err
	}
	id := func(r policy.Resource) int64 { return r.ID }
	out.Resources, out.Next, err = engine.List[policy.Resource, api.Resource]{
		Fetch: engine.Loaded(resources, id),
		ID:    id,
		Keep:  func(r policy.Resource) (bool, error) { return r.Visible(v.Actor) && (in.Archived || !r.Archived), nil },
		Show:  func(r policy.Resource) (api.Resource, error) { return showResource(v, r), nil },
	}.Page(in.Page)
	return out, err
}

// Resource loads a resource that the caller can see. field is the input that names it.
func Resource(v *engine.View, field, name string) (policy.Resource, error) {
	name, err := policy.ParseName(field, name)
	if err != nil {
		return policy.Resource{}, err
	}
	meant, err := v.ResourceMeant(name, func(outside policy.Resource) bool { return outside.Visible(v.Actor) })
	if err != nil {
		return policy.Resource{}, err
	}
	v.Target = event.OnResource.Named(meant)
	r, err := v.Tx.Resource(meant)
	switch {
	case errors.Is(err, store.ErrNotFound):
	case err != nil || r.Visible(v.Actor):
		return r, err
	case r.Withheld(v.Actor) != nil:
		return policy.Resource{}, r.Withheld(v.Actor)
	}
	return policy.Resource{}, noSuchResource(v, field, name)
}

func noSuchResource(v *engine.View, field, name string) error {
	all, err := v.Tx.Resources()
	if err != nil {
		return err
	}
	var visible []string
	for _, r := range all {
		if r.Visible(v.Actor) {
			visible = append(visible, r.Name)
		}
	}
	e := policy.Suggest(policy.NotFoundIn(field, "resource", name), name, visible)
	return policy.Suggest(e, policy.Within(v.Actor.Space(), name), visible)
}

// ResourceFilter is Resource for a filter that may be left out, and gives only the name.
func ResourceFilter(v *engine.View, name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", nil
	}
	r, err := Resource(v, "resource", name)
	return r.Name, err
}

func showResource(v *engine.View, r policy.Resource) api.Resource {
	r.Owners, r.Board = v.Actor.VeilOn(r).Names(r.Owners), r.BoardFor(v.Actor)
	return api.Resource{ID: r.ID, Name: r.Name, Description: r.Description, Policy: r.Policy}
}

func showStoredResource(v *engine.View, _ api.ResourceRequest, r policy.Resource) (api.Resource, error) {
	r, err := v.Tx.Resource(r.Name)
	return showResource(v, r), err
}
