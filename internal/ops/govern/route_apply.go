package govern

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// declaredRoutes reads the routes of a request to apply, which only an operator may have.
func declaredRoutes(v *engine.View, in []api.RouteRequest) ([]newRoute, error) {
	if len(in) == 0 {
		return nil, nil
	}
	if err := v.Actor.NeedOperator(); err != nil {
		return nil, within(event.OnRoute, 0, err)
	}
	names, err := declaredNames(v, event.OnRoute, policy.Own, in, func(r api.RouteRequest) string { return r.Name })
	if err != nil {
		return nil, err
	}
	routes := make([]newRoute, len(in))
	for i, name := range names {
		if routes[i], err = routeFor(v, name, in[i]); err != nil {
			return nil, within(event.OnRoute, i, err)
		}
	}
	return routes, nil
}

// testRoutes tests many at once, for no longer than a request may take.
func testRoutes(ctx context.Context, tester RouteTester, routes []newRoute) ([]string, error) {
	const atOnce, longest = 16, 20 * time.Second
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	problems := make([][]string, len(routes))
	var tests errgroup.Group
	tests.SetLimit(atOnce)
	for i, n := range routes {
		tests.Go(func() error {
			found, err := tester.TestRoute(ctx, n.Route, n.secrets)
			for _, problem := range found {
				problems[i] = append(problems[i], n.Resource+": "+problem)
			}
			return within(event.OnRoute, i, err)
		})
	}
	err := tests.Wait()
	return slices.Concat(problems...), err
}

// applyRoutes looks for shared hosts last, so that one file can move a host between two routes.
func (a *applying) applyRoutes(w *engine.Writer) error {
	if len(a.routes) == 0 {
		return nil
	}
	before, err := w.Tx.Routes()
	if err != nil {
		return err
	}
	for i, n := range a.routes {
		if err := a.applyRoute(w, n, before.Of(n.Resource)); err != nil {
			return within(event.OnRoute, i, err)
		}
	}
	after, err := w.Tx.Routes()
	if err != nil {
		return err
	}
	for i, n := range a.routes {
		if err := after.HostsFree(n.Route); err != nil {
			return within(event.OnRoute, i, err)
		}
	}
	return nil
}

func (a *applying) applyRoute(w *engine.Writer, n newRoute, earlier *policy.Route) error {
	if _, err := Resource(w.View, "name", n.Resource); err != nil || n.same(w.Engine, earlier) {
		return err
	}
	var before declared
	if earlier != nil {
		before = declared{Name: n.Resource, RouteSettings: new(earlier.Settings())}
	}
	fields, err := difference(before, declared{Name: n.Resource, RouteSettings: new(n.Settings())})
	if err != nil {
		return err
	}
	if earlier != nil && !n.sameSecrets(w.Engine, *earlier) {
		fields = append(fields, api.FieldChange{Field: "secrets", From: json.RawMessage(`"old"`), To: json.RawMessage(`"new"`)})
	}
	a.differences = append(a.differences, api.Difference{Kind: string(event.OnRoute), Name: n.Resource, Created: earlier == nil, Fields: fields})
	_, err = putRoute(w, n)
	return err
}
