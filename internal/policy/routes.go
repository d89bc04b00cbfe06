package policy

import (
	"fmt"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

// Routes is every route, found by its resource or by a host.
type Routes struct {
	all                []Route
	byResource, byHost map[string]*Route
	shared             map[string]*Route // a second route with a pattern, which is never committed
}

// IndexRoutes gives the Routes of a list.
func IndexRoutes(all []Route) Routes {
	routes := Routes{all: all, byResource: map[string]*Route{}, byHost: map[string]*Route{}, shared: map[string]*Route{}}
	for i, r := range all {
		routes.byResource[r.Resource] = &all[i]
		for _, pattern := range r.Hosts {
			routes.shared[pattern], routes.byHost[pattern] = routes.byHost[pattern], &all[i]
		}
	}
	return routes
}

// Of gives a resource's route, or nil.
func (rs Routes) Of(resource string) *Route { return rs.byResource[resource] }

// To gives the route with the most exact pattern for a host, or nil.
func (rs Routes) To(h Host) *Route {
	for pattern := range h.patterns {
		if r := rs.byHost[pattern]; r != nil {
			return r
		}
	}
	return nil
}

// HostsFree refuses a route with a pattern that another resource has.
func (rs Routes) HostsFree(r Route) error {
	for _, pattern := range r.Hosts {
		other := rs.byHost[pattern]
		if other != nil && other.Resource == r.Resource {
			other = rs.shared[pattern]
		}
		if other != nil {
			e := api.Errorf(api.CodeConflict, "the route of %s has the host %s already", other.Resource, pattern)
			e.Field = "hosts"
			return e.WithHint("Take it from that route first, or give this one a more exact pattern.")
		}
	}
	return nil
}

// Reach gives where the routes lead that a may use.
func (rs Routes) Reach(a Actor) (reach []api.Reach) {
	for _, r := range rs.all {
		postgres := r.HasPostgres || r.HasPostgresReads
		if (postgres || len(r.Hosts) > 0) && a.Can(Use, r.Resource) {
			reach = append(reach, api.Reach{Resource: r.Resource, Hosts: r.Hosts, Postgres: postgres})
		}
	}
	return reach
}

// NoRoute refuses a host that no route names. It says what a has, and how to ask for more.
func (rs Routes) NoRoute(a Actor, h Host) error {
	var hosts []string
	for _, r := range rs.Reach(a) {
		hosts = append(hosts, r.Hosts...)
	}
	e := api.Errorf(api.CodeNoRoute, "the gateway has no route to %s, and your hosts are %s", h.Pattern(), someOf(hosts))
	return next.Hint(e, next.AskForHost(h.Pattern()), "Do not look for another way. Ask a human with")
}

// NoDatabase refuses a database that no route names.
func (rs Routes) NoDatabase(a Actor) error {
	var names []string
	for _, r := range rs.Reach(a) {
		if r.Postgres {
			names = append(names, r.Resource)
		}
	}
	e := api.Errorf(api.CodeNoRoute, "the gateway has no route to a database of that name, and your databases are %s", someOf(names))
	return next.Hint(e, next.Ask(), "A database goes by its resource's name. Ask a human for another with")
}

func someOf(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return words.List(names, "and")
}

// RouteChanged is why a connection ends whose route is no longer the one that it began on.
func RouteChanged(resource string) error {
	return api.Errorf(api.CodeNoRoute, "an operator has changed the route of %s", resource).WithHint("Connect again.")
}

// ResourceForHost gives a name for the resource that is made when a host is granted.
func ResourceForHost(pattern string) string {
	name := strings.Trim(strings.NewReplacer("*", "any", ".", "-", ":", "-", "[", "", "]", "").Replace(pattern), "-_")
	const room = len("-host") + len("-99")
	return name[:min(len(name), maxName-room)] + "-host"
}

// OnlyReads refuses a write to a database whose route has only a reading role.
func (r Route) OnlyReads() error {
	e := api.Errorf(api.CodeForbidden, "the route of %s has no role that may write", r.Resource)
	return next.Hint(e, next.Ask(), "Do not look for another way. If you need to write, ask a human with")
}
