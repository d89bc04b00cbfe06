package govern

import (
	"context"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// RouteTester tries a route's upstreams. It gives what failed, or refuses a route that must not be set.
type RouteTester interface {
	TestRoute(context.Context, policy.Route, policy.RouteSecrets) (problems []string, refusal error)
}

// newRoute is a route that is about to be set.
type newRoute struct {
	policy.Route
	secrets policy.RouteSecrets
}

// setRoute tests a route and puts it in force, which cuts the connections on the one before.
func setRoute(tester RouteTester) engine.Operation {
	return &engine.Op[api.RouteRequest, api.ResourceRoute, newRoute]{
		Route: api.SetRoute, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
		Authorize: func(v *engine.View, in api.RouteRequest) (n newRoute, err error) {
			r, err := Resource(v, "name", in.Name)
			if err != nil {
				return n, err
			}
			if n, err = routeFor(v, r.Name, in); err != nil {
				return n, err
			}
			routes, err := v.Tx.Routes()
			if err != nil {
				return n, err
			}
			return n, routes.HostsFree(n.Route)
		},
		Apply: func(w *engine.Writer, _ api.RouteRequest, n newRoute) (int64, error) {
			routes, err := w.Tx.Routes()
			if err != nil || n.same(w.Engine, routes.Of(n.Resource)) {
				return 0, err
			}
			return putRoute(w, n)
		},
		Show: func(_ *engine.View, _ api.RouteRequest, n newRoute) (api.ResourceRoute, error) {
			out := showRoute(n.Route)
			if n.HasPostgres && !n.HasPostgresReads {
				out.ReadingRoleSQL = readingRoleSQL
			}
			return out, nil
		},
		Around: func(ctx context.Context, run engine.Run[api.RouteRequest, api.ResourceRoute, newRoute], in api.RouteRequest) (api.ResourceRoute, error) {
			n, err := run.Check(ctx, in, nil)
			if err != nil {
				return api.ResourceRoute{}, err
			}
			problems, err := tester.TestRoute(ctx, n.Route, n.secrets)
			if err != nil {
				return api.ResourceRoute{}, err
			}
			out, err := run.Do(ctx, in)
			out.Problems = problems
			return out, err
		},
	}
}

// routeFor reads a request for a resource's route, which may keep secrets of the one before.
func routeFor(v *engine.View, resource string, in api.RouteRequest) (n newRoute, err error) {
	routes, err := v.Tx.Routes()
	if err != nil {
		return n, err
	}
	if before := routes.Of(resource); before != nil && in.KeepSecrets {
		secrets, err := Unseal(v.Engine, *before)
		if err != nil {
			return n, err
		}
		if in, err = before.KeepSecrets(secrets, in); err != nil {
			return n, err
		}
	}
	n.Route, n.secrets, err = policy.NewRoute(resource, in)
	return n, err
}

// readingRoleSQL does without pg_read_all_data, which would show the hashes of passwords.
const readingRoleSQL = `CREATE ROLE commons_reader LOGIN PASSWORD 'CHOOSE ONE';
ALTER ROLE commons_reader SET default_transaction_read_only = on;
GRANT USAGE ON SCHEMA public TO commons_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO commons_reader;
GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO commons_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO commons_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON SEQUENCES TO commons_reader;
`

// getRoute shows a route to anyone who can see its resource, since a plan must keep to its patterns.
var getRoute = &engine.Op[api.ByName, api.ResourceRoute, policy.Route]{
	Route: api.GetRoute, Access: policy.ByScope, Budget: policy.ForReading,
	Authorize: func(v *engine.View, in api.ByName) (policy.Route, error) { return routeOf(v, in.Name) },
	Show: func(v *engine.View, _ api.ByName, r policy.Route) (api.ResourceRoute, error) {
		out := showRoute(r)
		if _, err := Unseal(v.Engine, r); err != nil {
			out.Problems = []string{err.Error()}
		}
		return out, nil
	},
}

// deleteRoute is a stop.
var deleteRoute = &engine.Op[api.ByName, api.ResourceRoute, policy.Resource]{
	Route: api.DeleteRoute, Access: policy.OperatorOnly, Lane: engine.Urgent, Budget: policy.ForStops,
	Authorize: func(v *engine.View, in api.ByName) (policy.Resource, error) { return Resource(v, "name", in.Name) },
	Apply: func(w *engine.Writer, _ api.ByName, r policy.Resource) (int64, error) {
		if _, err := routeOf(w.View, r.Name); err != nil {
			return 0, err
		}
		id, err := w.Log(engine.Entry{Event: &event.RouteRemoved{}, Target: event.OnResource.Named(r.Name)})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.DropRoute(r.Name)
	},
	Show: func(_ *engine.View, _ api.ByName, r policy.Resource) (api.ResourceRoute, error) {
		return api.ResourceRoute{Name: r.Name}, nil
	},
}

func routeOf(v *engine.View, name string) (policy.Route, error) {
	r, err := Resource(v, "name", name)
	if err != nil {
		return policy.Route{}, err
	}
	routes, err := v.Tx.Routes()
	if err != nil {
		return policy.Route{}, err
	}
	if route := routes.Of(r.Name); route != nil {
		return *route, nil
	}
	return policy.Route{}, api.Errorf(api.CodeNotFound, "%s has no route", r.Name).WithHint("An operator can set one.")
}

func showRoute(r policy.Route) api.ResourceRoute {
	return api.ResourceRoute{Name: r.Resource, RouteSettings: r.Settings()}
}
