package gateway

import (
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// Forwarded is a request that another proxy asks about.
type Forwarded struct {
	Resource string
	What     string // for the record
	// Method and Target are empty unless the proxy gave them, and nothing in the request says otherwise.
	Method, Target string
	Upgrade        bool
	OnlyReads      bool // every sign of its method is safe
	// Disguised is a header of the client's that the service could take for one of the gate's.
	Disguised string
}

// ForwardAuth asks the gate for a proxy, and puts the request on record. A route's patterns and a plan's bind here too.
func (g *Gateway) ForwardAuth(ctx context.Context, by Caller, f Forwarded) (pass api.Pass, err error) {
	item := api.TrafficItem{Client: by.Address, What: f.What, Read: f.OnlyReads}
	err = g.engine.Decide(ctx, api.Gate.Name, func(v *engine.View) error {
		item.At = v.Now
		act, malformed := policy.ParseAct(api.GateRequest{Resource: f.Resource})
		if r, err := v.Tx.Resource(act.Resource); err == nil { // a stranger cannot fill the counts with names
			item.Resource = r.Name
		}
		if err := admitCaller(v, by.Token, &item); err != nil {
			return err
		}
		if malformed != nil {
			return malformed
		}
		if f.Disguised != "" {
			return api.Errorf(api.CodeForbidden, "the request has the header %s, which the service could take for one from Commons", words.Quote(f.Disguised)).
				WithHint("Send it without that header.")
		}
		act, l, err := allowForwarded(v, act.Resource, f)
		item.Read = act.Read
		pass = api.Pass{Allowed: true, Principal: v.Actor.Name(), Resource: act.Resource, Lease: l.ID, Proposal: l.Proposal, ExpiresAt: l.ExpiresAt}
		return err
	})
	g.counts.Note(err)
	if err != nil {
		g.refused(item, err)
		return api.Pass{}, err
	}
	item.Allowed, item.Lease, item.Proposal = true, pass.Lease, pass.Proposal
	g.recorder.Add(item)
	return pass, nil
}

func allowForwarded(v *engine.View, resource string, f Forwarded) (policy.Act, policy.Lease, error) {
	routes, err := v.Tx.Routes()
	if err != nil {
		return policy.Act{}, policy.Lease{}, err
	}
	route := policy.Route{Resource: resource}
	if r := routes.Of(resource); r != nil {
		route = *r
	}
	// A path that is ambiguous is left unseen: that matters only where there are patterns to match.
	request, _ := policy.ParseRequest(f.Method, f.Target)
	request.Upgrade = f.Upgrade
	act := route.Act(request)
	act.Read = f.OnlyReads || !f.Upgrade && route.Reads.Cover(request)
	return allowOn(v, route, act)
}
