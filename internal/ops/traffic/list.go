package traffic

import (
	"cmp"
	"context"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func listTraffic(r *Recorder) engine.Operation {
	return &engine.Op[api.ListTrafficRequest, api.TrafficList, store.TrafficFilter]{
		Route: api.ListTraffic, Access: policy.ByAncestry, Budget: policy.ForReading, BySpace: true,
		Authorize: mayRead,
		Show: func(v *engine.View, in api.ListTrafficRequest, by store.TrafficFilter) (out api.TrafficList, err error) {
			out.Items, out.Next, err = engine.List[api.TrafficItem, api.TrafficItem]{
				Fetch: func(w store.Window) ([]api.TrafficItem, error) { return v.Tx.Traffic(by, w) },
				ID:    func(t api.TrafficItem) int64 { return t.ID },
				Show:  engine.AsIs[api.TrafficItem],
			}.Page(in.Page)
			return out, err
		},
		// A person sees this node's traffic up to the moment. For an agent that would be a write that nothing meters.
		Around: func(ctx context.Context, run engine.Run[api.ListTrafficRequest, api.TrafficList, store.TrafficFilter], in api.ListTrafficRequest) (api.TrafficList, error) {
			if who, admitted, _ := run.Engine.Peek(ctx, run.Call.Token); admitted && who.Person {
				_ = r.Flush(ctx) // what is stored can be read all the same
			}
			return run.Do(ctx, in)
		},
	}
}

// mayRead gives the filter for a request, narrowed to the caller's own traffic if it names nothing else that it may read.
func mayRead(v *engine.View, in api.ListTrafficRequest) (by store.TrafficFilter, err error) {
	if by.Client, err = v.PrincipalFilter("principal", in.Principal); err != nil {
		return by, err
	}
	var on []policy.Resource
	if strings.TrimSpace(in.Resource) != "" {
		r, err := govern.Resource(v, "resource", in.Resource)
		if err != nil {
			return by, err
		}
		by.Resource, on = r.Name, []policy.Resource{r}
	}
	if in.Proposal != 0 {
		c, err := govern.ReadableCase(v, in.Proposal)
		if err != nil {
			return by, err
		}
		by.Proposal, by.Client = c.ID, cmp.Or(by.Client, c.Proposer)
		if on == nil {
			on = c.On
		}
	}
	if by.Client == "" && policy.MayReadTraffic(v.Actor, nil, on) == nil {
		return by, nil
	}
	if by.Client == "" && v.Actor.InCharge() {
		by.Space, err = v.Actor.Purview()
		return by, err
	}
	by.Client = cmp.Or(by.Client, v.Actor.Name())
	client, err := identity.Named(v, "principal", by.Client)
	if err != nil {
		return by, err
	}
	return by, policy.MayReadTraffic(v.Actor, client, on)
}
