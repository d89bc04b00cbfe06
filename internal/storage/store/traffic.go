package store

import (
	"example.org/commons/api"
)

const trafficColumns = "id, at, client, resource, what, allowed, is_read, lease, proposal, result, in_flight, dropped, bytes, browser, logged"

func trafficFields(t *api.TrafficItem) []any {
	return []any{&t.ID, at(&t.At), &t.Client, &t.Resource, &t.What, &t.Allowed, &t.Read, &t.Lease, &t.Proposal, &t.Result, &t.InFlight, &t.Dropped,
		&t.Bytes, &t.Browser, &t.Logged}
}

var addTraffic = inserting(traffic, trafficColumns+", space")

// AddTraffic stores items under the next ids.
func (tx *Tx) AddTraffic(items []api.TrafficItem) error {
	last, err := one(tx, writes(lastTraffic), value[int64], `UPDATE head SET last_traffic = last_traffic + ? RETURNING last_traffic`, len(items))
	if err != nil {
		return err
	}
	spaces, err := tx.SpaceNames()
	if err != nil {
		return err
	}
	id := last - int64(len(items))
	var rows []any
	for _, t := range items {
		id++
		rows = append(rows, id, micros(t.At), t.Client, t.Resource, t.What, t.Allowed, t.Read, t.Lease, t.Proposal, t.Result, t.InFlight, t.Dropped,
			t.Bytes, t.Browser, t.Logged, spaces.OfTraffic(t))
	}
	return tx.execRows(addTraffic.declaration, addTraffic, rows)
}

// TrafficFilter picks traffic. An empty field picks all, and NAME* all that start so.
// Client is a principal, and so picks nothing from an access log.
type TrafficFilter struct {
	Resource, Client, Space string
	Proposal                int64
}

// resourceColumn keeps one client's rows from being looked for among all of a resource's.
func (by TrafficFilter) resourceColumn() string {
	if by.Client != "" {
		return "resource || ''"
	}
	return "resource"
}

// Traffic lists traffic, newest first.
func (tx *Tx) Traffic(by TrafficFilter, w Window) ([]api.TrafficItem, error) {
	f := new(filter).
		named(by.resourceColumn(), by.Resource).
		named("client", by.Client).
		and(by.Client != "", "NOT logged").
		and(by.Space != "", "space <> '' AND space = ?", by.Space).
		and(by.Proposal != 0, "proposal > 0 AND proposal = ?", by.Proposal)
	return list(tx, reads(traffic), trafficFields, "SELECT "+trafficColumns+" FROM traffic", f, "id", true, w)
}

// TrafficAfter gives the items that follow an id, on one resource or with "" on all. Ids are committed in their order, so a reader misses none.
func (tx *Tx) TrafficAfter(id int64, resource string, limit int) ([]api.TrafficItem, error) {
	f := new(filter).and(resource != "", "resource = ?", resource)
	return list(tx, reads(traffic), trafficFields, "SELECT "+trafficColumns+" FROM traffic", f, "id", false, Window{From: id, Limit: limit})
}

// allLogged is the one client that all access logs count as when traffic is trimmed.
// Their clients can be so many that each would otherwise be left next to nothing, principals too.
const allLogged = "(access logs)"

// OldestTraffic gives the first items that are still kept, of one client or with "" of all.
func (tx *Tx) OldestTraffic(client string, limit int) ([]api.TrafficItem, error) {
	f := new(filter).
		and(client == allLogged, "logged").
		and(client != allLogged && client != "", "client = ? AND NOT logged", client)
	return list(tx, reads(traffic), trafficFields, "SELECT "+trafficColumns+" FROM traffic", f, "id", false, Window{Limit: limit})
}

// DropTraffic drops the items up to an id, of one client or with "" of all.
func (tx *Tx) DropTraffic(client string, through int64) error {
	switch client {
	case "":
		return tx.exec(writes(traffic), `DELETE FROM traffic WHERE id <= ?`, through)
	case allLogged:
		return tx.exec(writes(traffic), `DELETE FROM traffic WHERE logged AND id <= ?`, through)
	}
	return tx.exec(writes(traffic), `DELETE FROM traffic WHERE client = ? AND NOT logged AND id <= ?`, client, through)
}

// TrafficSpan gives the most items that there can be, without counting them.
func (tx *Tx) TrafficSpan() (int, error) {
	return one(tx, reads(traffic), value[int], `SELECT COALESCE((SELECT MAX(id) FROM traffic) - (SELECT MIN(id) FROM traffic) + 1, 0)`)
}

// TrafficByClient counts each client's items.
func (tx *Tx) TrafficByClient() (map[string]int, error) {
	type row struct {
		client string
		items  int
	}
	rows, err := all(tx, reads(traffic), func(r *row) []any { return []any{&r.client, &r.items} },
		`SELECT client, COUNT(*) FROM traffic WHERE NOT logged GROUP BY client UNION ALL SELECT CAST(? AS TEXT), COUNT(*) FROM traffic WHERE logged`, allLogged)
	items := make(map[string]int, len(rows))
	for _, r := range rows {
		items[r.client] = r.items
	}
	return items, err
}

// DropTrafficOf drops a space's items from an id on.
func (tx *Tx) DropTrafficOf(space string, from int64) error {
	return tx.exec(writes(traffic), `DELETE FROM traffic WHERE space <> '' AND space = ? AND id >= ?`, space, from)
}
