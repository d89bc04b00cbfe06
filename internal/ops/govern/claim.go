package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// getRules lists what hooks must ask the gate about.
var getRules = &engine.Op[api.None, api.Rules, api.None]{
	Route: api.GetRules, Access: policy.AnyToken, Lane: engine.Urgent, Budget: policy.ForReading,
	Show: func(v *engine.View, _, _ api.None) (api.Rules, error) {
		resources, err := v.Tx.Resources()
		out := api.Rules{Rules: make([]api.Rule, 0, len(resources))}
		for _, r := range resources {
			if r.BindsHooks(v.Actor) {
				out.Rules = append(out.Rules, api.Rule{Resource: r.Name, Mode: r.Mode, Match: r.Match})
			}
		}
		return out, err
	},
}

// claims is the leases under which some files may be edited. Those that are yet to be taken have no id.
type claims struct {
	leases []policy.Lease
	wanted *want // set instead if the call is refused, and the holder is to hear of it
}

func isNew(l policy.Lease) bool { return l.ID == 0 }

// claim asks to edit files. Only a file's first edit costs a write, and a repeat finds the leases that it made.
var claim = &engine.Op[api.ClaimRequest, api.Claims, *claims]{
	Route: api.Claim, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForChanges, Repeatable: true,
	Authorize: func(v *engine.View, in api.ClaimRequest) (*claims, error) {
		r, files, err := filesOn(v, in.Resource, in.Paths)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, api.Invalid("paths", "must name a file")
		}
		if err := v.Recording().Check(v.Actor); err != nil {
			return nil, err
		}
		state, err := stateForClaim(v, r.Name, files)
		if err != nil {
			return nil, err
		}
		freeze, err := v.Tx.Freeze()
		if err != nil {
			return nil, err
		}
		leases, err := policy.ClaimFiles(v.Actor, freeze, state, files)
		if err == nil {
			return &claims{leases: leases}, nil
		}
		if wanted := wantOf(v, err, state); wanted != nil {
			return &claims{wanted: wanted}, nil
		}
		return nil, err
	},
	Settled: func(_ api.ClaimRequest, c *claims) bool {
		return c.wanted == nil && !slices.ContainsFunc(c.leases, isNew)
	},
	Apply: func(w *engine.Writer, _ api.ClaimRequest, c *claims) (_ int64, err error) {
		if c.wanted != nil {
			w.Refuse(c.wanted.refusal)
			return 0, c.wanted.tell(w)
		}
		var added []policy.Lease
		for i, l := range c.leases {
			if !isNew(l) {
				continue
			}
			if c.leases[i].ID, err = logLease(w, l); err != nil {
				return 0, err
			}
			added = append(added, c.leases[i])
		}
		if err := roomForLeases(w.View, len(added)); err != nil {
			return 0, err
		}
		return 0, w.Tx.PutLease(added...)
	},
	Show: func(v *engine.View, _ api.ClaimRequest, c *claims) (api.Claims, error) { return c.show(v) },
}

func stateForClaim(v *engine.View, resource string, files policy.Paths) (policy.ResourceState, error) {
	state, err := stateForWork(v, resource, files, 0)
	if err != nil {
		return state, err
	}
	unleased := state.Unleased(v.Actor, files)
	if len(unleased) == 0 {
		return state, nil
	}
	return withObstacles(v, state, policy.Coverage{Paths: unleased}, 0)
}

// releaseClaims gives up the caller's claims.
var releaseClaims = &engine.Op[api.ReleaseClaimsRequest, api.Claims, *claims]{
	Route: api.ReleaseClaims, Access: policy.AnyToken, Lane: engine.Urgent, Budget: policy.ForOnceOnly, WhileFrozen: true,
	Authorize: func(*engine.View, api.ReleaseClaimsRequest) (*claims, error) { return new(claims), nil },
	Apply: func(w *engine.Writer, in api.ReleaseClaimsRequest, ended *claims) (last int64, err error) {
		if ended.leases, err = ownClaims(w.View, in); err != nil {
			return 0, err
		}
		freed := map[string]policy.Paths{}
		for i, l := range ended.leases {
			outcome := l.ReleaseOutcome(w.Actor, "")
			if last, err = w.Log(engine.Entry{Event: &event.LeaseReleased{Lease: l.ID, Outcome: outcome}, Target: event.OnResource.Named(l.Resources[0])}); err != nil {
				return 0, err
			}
			w.Wake(leaseTopic(l.ID))
			ended.leases[i], freed[l.Resources[0]] = l.End(outcome, w.Now), append(freed[l.Resources[0]], l.Paths...)
		}
		for resource, paths := range freed {
			if err := wakeNextInLine(w, policy.Coverage{Resources: []string{resource}, Paths: paths}); err != nil {
				return 0, err
			}
		}
		return last, w.Tx.PutLease(ended.leases...)
	},
	Show: func(v *engine.View, _ api.ReleaseClaimsRequest, ended *claims) (api.Claims, error) {
		return ended.show(v)
	},
}

// ownClaims gives the caller's claims that a request picks. Letting go of one needs no sight of its resource.
func ownClaims(v *engine.View, in api.ReleaseClaimsRequest) ([]policy.Lease, error) {
	resource, err := policy.ParseFilter("resource", in.Resource)
	if err != nil {
		return nil, err
	}
	if resource != "" {
		if resource, err = v.ResourceMeant(resource, func(outside policy.Resource) bool { return outside.Visible(v.Actor) }); err != nil {
			return nil, err
		}
	}
	paths, err := policy.ParseFiles("paths", in.Paths)
	if err != nil {
		return nil, err
	}
	own, err := v.Tx.Leases(store.LeaseFilter{Resource: resource, Holder: v.Actor.Name()}, engine.Everything)
	if err != nil {
		return nil, err
	}
	if len(own) == 0 { // the name may be a mistake
		_, err = ResourceFilter(v, resource)
	}
	return slices.DeleteFunc(own, func(l policy.Lease) bool { return !l.ReleasedBy(paths, v.Now) }), err
}

type filesOfResource struct {
	resource string
	files    policy.Paths
}

// checkPaths lists the files that are under another principal's lease.
var checkPaths = &engine.Op[api.CheckPathsRequest, api.PathConflicts, filesOfResource]{
	Route: api.CheckPaths, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.CheckPathsRequest) (filesOfResource, error) {
		r, files, err := filesOn(v, in.Resource, in.Paths)
		return filesOfResource{r.Name, files}, err
	},
	Show: func(v *engine.View, _ api.CheckPathsRequest, asked filesOfResource) (api.PathConflicts, error) {
		out := api.PathConflicts{Conflicts: []api.PathConflict{}}
		own, err := stateForWork(v, asked.resource, asked.files, 0)
		if err != nil {
			return out, err
		}
		for _, file := range asked.files {
			state, err := withOthersOn(v, own.Around(file), policy.Paths{file})
			if err != nil {
				return out, err
			}
			if l, leased := state.LeasedByOthers(v.Actor, file); leased {
				out.Conflicts = append(out.Conflicts, api.PathConflict{Path: file, Lease: showLease(state.Veil.Lease(l), v.Now)})
			}
		}
		return out, nil
	},
}

func filesOn(v *engine.View, resource string, paths []string) (policy.Resource, policy.Paths, error) {
	r, err := Resource(v, "resource", resource)
	if err != nil {
		return r, nil, err
	}
	files, err := policy.ParseFiles("paths", paths)
	return r, files, err
}

func (c *claims) show(v *engine.View) (out api.Claims, err error) {
	out.Leases, err = engine.Each(c.leases, engine.Always(func(l policy.Lease) api.Lease { return showLease(l, v.Now) }))
	return out, err
}
