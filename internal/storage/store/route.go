package store

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// routeSettings is what a route's row keeps as JSON.
type routeSettings struct {
	api.RouteSettings
	Reads  policy.Patterns `json:"read_requests,omitempty"`
	Denied policy.Patterns `json:"denied_requests,omitempty"`
}

// PutRoute stores a route.
func (tx *Tx) PutRoute(r policy.Route) error {
	settings := r.Settings()
	return tx.exec(writes(routes), `INSERT INTO routes (resource, id, settings, sealed) VALUES (?, ?, ?, ?)
		ON CONFLICT (resource) DO UPDATE SET id = excluded.id, settings = excluded.settings, sealed = excluded.sealed`,
		r.Resource, r.ID, asJSON(&settings), r.Sealed)
}

// DropRoute removes a resource's route.
func (tx *Tx) DropRoute(resource string) error {
	return tx.exec(writes(routes), `DELETE FROM routes WHERE resource = ?`, resource)
}

// Routes gives every route.
func (tx *Tx) Routes() (policy.Routes, error) {
	type row struct {
		policy.Route
		settings routeSettings
	}
	return cached(tx, factName{kind: "routes"}, func() (policy.Routes, error) {
		rows, err := all(tx, reads(routes), func(r *row) []any { return []any{&r.Resource, &r.ID, asJSON(&r.settings), &r.Sealed} },
			`SELECT resource, id, settings, sealed FROM routes ORDER BY resource`)
		if err != nil {
			return policy.Routes{}, err
		}
		list := make([]policy.Route, len(rows))
		for i, r := range rows {
			s := r.settings
			list[i] = policy.Route{
				ID: r.ID, Resource: r.Resource, Sealed: r.Sealed, Hosts: s.Hosts, Private: s.Private, Inspect: s.Inspect, Reads: s.Reads, Denied: s.Denied,
				CA: s.CA, HeaderNames: s.HeaderNames, HasPostgres: s.HasPostgres, HasPostgresReads: s.HasPostgresReads,
			}
		}
		return policy.IndexRoutes(list), nil
	})
}
