package gateway

import (
	"context"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
)

// Host is where a client wants to connect.
type Host = policy.Host

// ParseHost reads HOST or HOST:PORT. port is for one that names none.
func ParseHost(s string, port uint16) (Host, error) {
	h, ok := policy.ParseHost(s, port)
	if !ok || h.Port == 0 {
		return h, api.Errorf(api.CodeMalformed, "the request does not name a host and a port").WithHint("Name the host in ASCII, as in example.org:443.")
	}
	return h, nil
}

// Request is an HTTP request that the gateway can see.
type Request struct {
	Host    Host
	Secure  bool
	Method  string
	Target  string // its path and query, as they came
	Upgrade bool
	HasBody bool
	// Doubt is the refusal of a request that is not what it says, for the record.
	Doubt error
}

// URL gives where the request goes.
func (r Request) URL() string {
	scheme, usual, h := "http://", uint16(80), r.Host
	if r.Secure {
		scheme, usual = "https://", 443
	}
	if h.Port == usual {
		h.Port = 0
	}
	return scheme + h.String() + r.Target
}

func toHost(what string, h Host) question {
	return question{
		what:    what,
		route:   func(routes policy.Routes, _ string) *policy.Route { return routes.To(h) },
		missing: func(routes policy.Routes, a policy.Actor) error { return routes.NoRoute(a, h) },
	}
}

// Request asks the gate about one request.
func (g *Gateway) Request(ctx context.Context, by Caller, r Request) (*Passage, error) {
	q := toHost(r.Method+" "+r.URL(), r.Host)
	q.ask = func(v *engine.View, route policy.Route) (policy.Act, policy.Lease, error) {
		if r.Doubt != nil {
			return policy.Act{}, policy.Lease{}, r.Doubt
		}
		request, err := policy.ParseRequest(r.Method, r.Target)
		if err != nil {
			return policy.Act{}, policy.Lease{}, err
		}
		request.Upgrade, request.HasBody = r.Upgrade, r.HasBody
		return allowOn(v, route, route.Act(request))
	}
	return g.admit(ctx, by, q)
}

// allowOn asks the gate, and then the route's own patterns. A denied pattern comes before the advice to get a lease, which would be in vain.
func allowOn(v *engine.View, route policy.Route, act policy.Act) (policy.Act, policy.Lease, error) {
	l, err := govern.Allow(v, act)
	if err == nil || api.CodeOf(err) == api.CodeNoLease {
		if denied := route.Denies(*act.Request); denied != nil {
			return act, l, denied
		}
	}
	return act, l, err
}

// Tunnel asks the gate about a CONNECT. Where the route is inspected only the
// token is checked, and each request inside must be asked about. Any other tunnel is a write.
func (g *Gateway) Tunnel(ctx context.Context, by Caller, h Host) (*Passage, error) {
	q := toHost("CONNECT "+h.String(), h)
	q.ask = func(v *engine.View, route policy.Route) (policy.Act, policy.Lease, error) {
		if route.Inspect {
			return policy.Act{}, policy.Lease{}, nil
		}
		act, l, err := allowOn(v, route, route.Act(policy.Request{}))
		if e, ok := errors.AsType[*api.Error](err); ok && (e.Code == api.CodeNoLease || e.Code == api.CodeUnplanned) {
			e.Detail += " (its route is not inspected, so every tunnel counts as a write)"
		}
		return act, l, err
	}
	return g.admit(ctx, by, q)
}
