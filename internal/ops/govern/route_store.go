package govern

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// putRoute logs and stores a route, with its secrets sealed.
func putRoute(w *engine.Writer, n newRoute) (_ int64, err error) {
	n.Sealed = []byte{}
	if n.HasSecrets() {
		secrets, err := json.Marshal(n.secrets)
		if err != nil {
			return 0, err
		}
		if n.Sealed, err = w.Engine.Seal(n.Resource, secrets); err != nil {
			return 0, err
		}
	}
	n.ID, err = w.Log(engine.Entry{
		Event: &event.RouteSet{Route: n.Settings()}, Target: event.OnResource.Named(n.Resource),
		Texts: event.Texts{event.Names("read_requests", n.Reads.Strings()...), event.Names("denied_requests", n.Denied.Strings()...)},
	})
	if err != nil {
		return 0, err
	}
	return n.ID, w.Tx.PutRoute(n.Route)
}

// Unseal gives a route's secrets.
func Unseal(e *engine.Engine, r policy.Route) (s policy.RouteSecrets, err error) {
	if !r.HasSecrets() {
		return s, nil
	}
	secrets, err := e.Unseal(r.Resource, r.Sealed)
	if err != nil {
		return s, api.Errorf(api.CodeUpstream, "the secrets of the route of %s were sealed with another signing key", r.Resource).
			WithHint("An operator must set the route again.")
	}
	return s, json.Unmarshal(secrets, &s)
}

// same reports whether setting n would change nothing, and so must cut nothing.
func (n newRoute) same(e *engine.Engine, before *policy.Route) bool {
	return before != nil && reflect.DeepEqual(before.Settings(), n.Settings()) && n.sameSecrets(e, *before)
}

func (n newRoute) sameSecrets(e *engine.Engine, before policy.Route) bool {
	s, err := Unseal(e, before)
	return err == nil && s.Postgres == n.secrets.Postgres && s.PostgresReads == n.secrets.PostgresReads &&
		maps.EqualFunc(s.Headers, n.secrets.Headers, slices.Equal)
}

// DenyRequests adds patterns to those that a resource's route never passes. For a resource that
// has none it makes a route of only those, which binds where a proxy asks the gate.
func DenyRequests(w *engine.Writer, resource string, patterns []string) error {
	routes, err := w.Tx.Routes()
	if err != nil {
		return err
	}
	n, before := newRoute{Route: policy.Route{Resource: resource}}, routes.Of(resource)
	if before != nil {
		n.Route = *before
	}
	if n.secrets, err = Unseal(w.Engine, n.Route); err != nil {
		return err
	}
	if n.Denied, err = policy.ParsePatterns("requests", append(n.Denied.Strings(), patterns...)); err != nil {
		return err
	}
	if n.Inspect = true; n.same(w.Engine, before) {
		return api.Errorf(api.CodeConflict, "the route of %s denies that already", resource).WithHint("There is nothing to do.")
	}
	_, err = putRoute(w, n)
	return err
}
