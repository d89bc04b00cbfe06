package store

import (
	"slices"
	"strings"

	"example.org/commons/api"
)

// Written is who last stored under a name, or in a folder. Item is that item of traffic.
type Written struct {
	Target           int64
	Client, Previous string // a folder's other writer before that
	Item             int64
}

// Pair is reads by one client of what another stored. Item is the latest.
type Pair struct {
	api.ReadContact
	Item int64
}

// TrafficPaired gives the last item of traffic that the pairs count.
func (tx *Tx) TrafficPaired() (int64, error) {
	return one(tx, reads(lastTraffic), value[int64], `SELECT traffic_paired FROM head`)
}

// Writers gives what is known of some targets.
func (tx *Tx) Writers(targets []int64) (found []Written, err error) {
	const atOnce = 128
	for some := range slices.Chunk(targets, atOnce) {
		args := make([]any, atOnce) // always as many, so that one statement is prepared
		for i := range args {
			args[i] = some[min(i, len(some)-1)]
		}
		rows, err := all(tx, reads(trafficWriters), func(w *Written) []any { return []any{&w.Target, &w.Client, &w.Previous, &w.Item} },
			"SELECT target, client, previous, item FROM traffic_writers WHERE target IN (?"+strings.Repeat(", ?", atOnce-1)+")", args...)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

var (
	putWriters = rowsStatement{
		before: "INSERT INTO traffic_writers (target, client, previous, item) VALUES ",
		row:    "(?, ?, ?, ?)",
		after:  " ON CONFLICT (target) DO UPDATE SET client = excluded.client, previous = excluded.previous, item = excluded.item",
	}
	addPairs = rowsStatement{
		before: "INSERT INTO traffic_pairs (reader, writer, resource, logged, reads, place, item) VALUES ",
		row:    "(?, ?, ?, ?, ?, ?, ?)",
		after:  " ON CONFLICT (reader, writer, resource, logged) DO UPDATE SET reads = traffic_pairs.reads + excluded.reads, place = excluded.place, item = excluded.item",
	}
)

// PairTraffic stores what the traffic up to an item has shown. No target and no pair may come twice.
func (tx *Tx) PairTraffic(written []Written, pairs []Pair, upTo int64) error {
	var writerRows, pairRows []any
	for _, w := range written {
		writerRows = append(writerRows, w.Target, w.Client, w.Previous, w.Item)
	}
	for _, p := range pairs {
		pairRows = append(pairRows, p.Reader, p.Writer, p.Resource, p.Logged, p.Reads, p.Place, p.Item)
	}
	if err := tx.execRows(writes(trafficWriters), putWriters, writerRows); err != nil {
		return err
	}
	if err := tx.execRows(writes(trafficPairs), addPairs, pairRows); err != nil {
		return err
	}
	return tx.exec(writes(lastTraffic), `UPDATE head SET traffic_paired = ?`, upTo)
}

// BusiestPairs ranks the pairs. A filter's client must pick both the reader and the writer, or it would tell of others.
func (tx *Tx) BusiestPairs(by TrafficFilter, limit int) ([]api.ReadContact, error) {
	f := new(filter).and(true, "reads > 0").named("resource", by.Resource).named("reader", by.Client).named("writer", by.Client).and(by.Client != "", "NOT logged")
	return all(tx, reads(trafficPairs), func(c *api.ReadContact) []any {
		return []any{&c.Reader, &c.Writer, &c.Resource, &c.Logged, &c.Reads, &c.Place}
	},
		"SELECT reader, writer, resource, logged, reads, place FROM traffic_pairs"+f.where()+" ORDER BY reads DESC LIMIT ?", append(f.args, limit)...)
}

// StalePairing gives an item up to which some writers and pairs, at most about limit of each, have
// outlived their traffic or lie more than span items back. It gives 0 if none has.
func (tx *Tx) StalePairing(span, limit int) (through int64, err error) {
	next, err := one(tx, reads(lastTraffic), value[int64], `SELECT last_traffic + 1 FROM head`)
	if err != nil {
		return 0, err
	}
	oldest, err := one(tx, reads(traffic), value[int64], `SELECT COALESCE(MIN(id), ?) FROM traffic`, next)
	if err != nil {
		return 0, err
	}
	before := max(oldest, next-int64(span))
	return one(tx, reads(trafficWriters, trafficPairs), value[int64], `SELECT COALESCE(MAX(item), 0) FROM (
		SELECT item FROM (SELECT item FROM traffic_writers WHERE item < ? ORDER BY item LIMIT ?) w
		UNION ALL SELECT item FROM (SELECT item FROM traffic_pairs WHERE item < ? ORDER BY item LIMIT ?) p ORDER BY item LIMIT ?) stale`,
		before, limit, before, limit, limit)
}

// DropPairing drops the writers and pairs whose latest item is no later than one.
func (tx *Tx) DropPairing(through int64) error {
	if err := tx.exec(writes(trafficWriters), `DELETE FROM traffic_writers WHERE item <= ?`, through); err != nil {
		return err
	}
	return tx.exec(writes(trafficPairs), `DELETE FROM traffic_pairs WHERE item <= ?`, through)
}
