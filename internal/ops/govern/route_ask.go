package govern

import (
	"errors"
	"slices"
	"strconv"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// AskedHosts finds the resource for each host that is asked for, or a free name for one.
func AskedHosts(v *engine.View, in []string) (hosts []policy.AskedHost, err error) {
	patterns, err := policy.ParseHostPatterns("hosts", in)
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	routes, err := v.Tx.Routes()
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		asked := policy.AskedHost{Pattern: pattern}
		host, _ := policy.HostOfPattern(pattern)
		if r := routes.To(host); r != nil && v.Actor.VeilOn().HidesName(r.Resource) {
			return nil, api.Invalid("hosts", "has one that cannot be granted here; ask a question instead")
		} else if r != nil {
			asked.Resource = r.Resource
		} else if asked.Resource, err = freeName(v, policy.ResourceForHost(pattern), hosts); err != nil {
			return nil, err
		} else {
			asked.New = true
		}
		hosts = append(hosts, asked)
	}
	return hosts, nil
}

// freeName keeps a cleverly chosen host from standing for a resource that exists.
func freeName(v *engine.View, stem string, taken []policy.AskedHost) (string, error) {
	const tries = 99
	for n := 1; n <= tries; n++ {
		name := stem
		if n > 1 {
			name += "-" + strconv.Itoa(n)
		}
		_, err := v.Tx.Resource(name)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
		if err != nil && !slices.ContainsFunc(taken, func(h policy.AskedHost) bool { return h.Resource == name }) {
			return name, nil
		}
	}
	return "", api.Invalid("hosts", "has one for which no resource can be named")
}

// OpenHosts makes a resource and a route for each host that is granted: reads are free, and writes need a proposal.
func OpenHosts(w *engine.Writer, hosts []policy.AskedHost) error {
	for _, h := range hosts {
		if err := openHost(w, h); err != nil {
			return err
		}
	}
	return nil
}

func openHost(w *engine.Writer, h policy.AskedHost) error {
	routes, err := w.Tx.Routes()
	if err != nil {
		return err
	}
	host, _ := policy.HostOfPattern(h.Pattern)
	existing := routes.To(host)
	if existing != nil && existing.Resource == h.Resource { // another ask for it was granted first
		return nil
	}
	_, err = w.Tx.Resource(h.Resource)
	if err == nil || existing != nil {
		return api.Errorf(api.CodeConflict, "the resources or routes for %s have changed since it was asked for", h.Pattern).WithHint("Decline, and have it ask again.")
	}
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	resource := policy.Resource{Name: h.Resource, Policy: policy.DefaultPolicy(w.Actor.Name())}
	if _, err := reviseResource(w, api.ResourceRequest{Reads: api.ReadsOpen, Description: new("The way to " + h.Pattern)}, resource); err != nil {
		return err
	}
	_, err = putRoute(w, newRoute{Route: policy.Route{Resource: h.Resource, Hosts: []string{h.Pattern}, Inspect: true}})
	return err
}
