package store

import (
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// TrafficCount is one client's traffic at one resource, in one hour and under one lease or none.
type TrafficCount struct {
	Hour             time.Time
	Resource, Client string
	Logged           bool // the client is from an access log, and so no principal
	Lease, Proposal  int64
	api.TrafficTotals
}

// PostgreSQL lets one statement change a row only once, so these sum their rows first.
var (
	countTraffic = rowsStatement{
		before: `INSERT INTO traffic_counts (hour, resource, client, logged, reads, writes, refused)
			SELECT column1, column2, column3, column4, SUM(column5), SUM(column6), SUM(column7) FROM (VALUES `,
		row: "(CAST(? AS BIGINT), CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS BOOLEAN), CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS BIGINT))",
		after: `) v WHERE TRUE GROUP BY 1, 2, 3, 4 ON CONFLICT (hour, resource, client, logged) DO UPDATE SET reads = traffic_counts.reads + excluded.reads,
			writes = traffic_counts.writes + excluded.writes, refused = traffic_counts.refused + excluded.refused`,
	}
	countLeaseTraffic = rowsStatement{
		before: `INSERT INTO lease_traffic (lease, proposal, reads, writes, refused, in_flight, logged)
			SELECT column1, MAX(column2), SUM(column3), SUM(column4), SUM(column5), SUM(column6), FALSE FROM (VALUES `,
		row: "(" + strings.Repeat("CAST(? AS BIGINT), ", 5) + "CAST(? AS BIGINT))",
		after: `) v WHERE TRUE GROUP BY 1 ON CONFLICT (lease) DO UPDATE SET reads = lease_traffic.reads + excluded.reads, writes = lease_traffic.writes + excluded.writes,
			refused = lease_traffic.refused + excluded.refused, in_flight = lease_traffic.in_flight + excluded.in_flight,
			logged = lease_traffic.logged AND excluded.reads + excluded.writes + excluded.in_flight = 0`,
	}
)

// CountTraffic adds to the counts of hours and of leases, and to the sums. Late refusals alone
// do not have a lease's totals logged again, or an agent that kept trying would fill the log.
func (tx *Tx) CountTraffic(counts []TrafficCount) error {
	var hours, ofLeases []any
	for _, c := range counts {
		hours = append(hours, micros(c.Hour), c.Resource, c.Client, c.Logged, c.Reads, c.Writes, c.Refused)
		if c.Lease != 0 {
			ofLeases = append(ofLeases, c.Lease, c.Proposal, c.Reads, c.Writes, c.Refused, c.InFlight)
		}
	}
	if err := tx.execRows(writes(trafficCounts), countTraffic, hours); err != nil {
		return err
	}
	if err := tx.SumTraffic(sumsOf(counts)); err != nil {
		return err
	}
	return tx.execRows(writes(leaseTraffic), countLeaseTraffic, ofLeases)
}

// TrafficCountsBefore gives the oldest counts of hours that began before a time, without their totals.
func (tx *Tx) TrafficCountsBefore(t time.Time, limit int) ([]TrafficCount, error) {
	return all(tx, reads(trafficCounts), func(c *TrafficCount) []any { return []any{at(&c.Hour), &c.Resource, &c.Client} },
		`SELECT hour, resource, client FROM traffic_counts WHERE hour < ? ORDER BY hour LIMIT ?`, micros(t), limit)
}

// DropTrafficCount drops the count of an hour.
func (tx *Tx) DropTrafficCount(c TrafficCount) error {
	return tx.exec(writes(trafficCounts), `DELETE FROM traffic_counts WHERE hour = ? AND resource = ? AND client = ?`, micros(c.Hour), c.Resource, c.Client)
}

func totalsFields(t *api.TrafficTotals) []any {
	return []any{&t.Reads, &t.Writes, &t.Refused, &t.InFlight}
}

// ProposalTraffic gives the totals of all a proposal's leases.
func (tx *Tx) ProposalTraffic(proposal int64) (sum api.TrafficTotals, err error) {
	each, err := all(tx, reads(leaseTraffic), totalsFields, `SELECT reads, writes, refused, in_flight FROM lease_traffic WHERE proposal > 0 AND proposal = ?`, proposal)
	for _, t := range each {
		sum = policy.AddTotals(sum, t)
	}
	return sum, err
}

// LeaseTotals is the traffic under one lease.
type LeaseTotals struct {
	Lease int64
	api.TrafficTotals
}

// UnloggedTotals gives the totals that the log lacks, of leases that ended before a time.
func (tx *Tx) UnloggedTotals(endedBefore time.Time, limit int) ([]LeaseTotals, error) {
	return all(tx, reads(leaseTraffic, leases), func(t *LeaseTotals) []any { return append(totalsFields(&t.TrafficTotals), &t.Lease) },
		`SELECT t.reads, t.writes, t.refused, t.in_flight, t.lease FROM lease_traffic t CROSS JOIN leases l
		WHERE NOT t.logged AND l.id = t.lease AND l.ended_at > 0 AND l.ended_at <= ? ORDER BY t.lease LIMIT ?`, micros(endedBefore), limit)
}

// MarkTotalsLogged records that the log has a lease's totals.
func (tx *Tx) MarkTotalsLogged(lease int64) error {
	return tx.exec(writes(leaseTraffic), `UPDATE lease_traffic SET logged = TRUE WHERE lease = ?`, lease)
}
