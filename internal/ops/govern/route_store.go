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
