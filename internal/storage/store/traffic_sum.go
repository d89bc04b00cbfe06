package store

import (
	"errors"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// SumKind is what traffic is summed by.
type SumKind string

// A resource's sums are by the hour, and the others by the day.
const (
	ByResource SumKind = "resource"
	ByClient   SumKind = "client"
	ByPlace    SumKind = "place"
)

// TrafficSum is the traffic of a resource, or of a client or a place on it, in the hour or day that begins at Since.
type TrafficSum struct {
	Kind  SumKind
	Since time.Time
	api.Use
}

var sumTraffic = rowsStatement{
	before: `INSERT INTO traffic_sums (kind, name, logged, resource, since, reads, writes, refused, total)
		SELECT column1, column2, column3, column4, column5, SUM(column6), SUM(column7), SUM(column8), SUM(column6 + column7 + column8) FROM (VALUES `,
	row: "(CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS BOOLEAN), CAST(? AS TEXT)" + strings.Repeat(", CAST(? AS BIGINT)", 4) + ")",
	after: `) v WHERE TRUE GROUP BY 1, 2, 3, 4, 5 ON CONFLICT (kind, name, logged, resource, since) DO UPDATE SET reads = traffic_sums.reads + excluded.reads,
		writes = traffic_sums.writes + excluded.writes, refused = traffic_sums.refused + excluded.refused, total = traffic_sums.total + excluded.total`,
}

// SumTraffic adds to the sums.
func (tx *Tx) SumTraffic(sums []TrafficSum) error {
	var rows []any
	for _, s := range sums {
		rows = append(rows, string(s.Kind), s.Name, s.Logged, s.Resource, micros(s.Since), s.Reads, s.Writes, s.Refused)
	}
	return tx.execRows(writes(trafficSums), sumTraffic, rows)
}

// sumsOf gives what counts add to the sums of their clients and resources.
func sumsOf(counts []TrafficCount) (sums []TrafficSum) {
	hours := map[TrafficSum]api.TrafficTotals{}
	for _, c := range counts {
		use := api.Use{Name: c.Client, Resource: c.Resource, Logged: c.Logged, TrafficTotals: c.TrafficTotals}
		sums = append(sums, TrafficSum{ByClient, c.Hour.Truncate(policy.TrafficRankedBy), use})
		hour := TrafficSum{ByResource, c.Hour, api.Use{Resource: c.Resource}}
		hours[hour] = policy.AddTotals(hours[hour], c.TrafficTotals)
	}
	for hour, totals := range hours {
		hour.TrafficTotals = totals
		sums = append(sums, hour)
	}
	return sums
}

// named narrows a column to a name, or with NAME* to all that start so. "" picks all.
func (f *filter) named(column, name string) *filter {
	if prefix, isPrefix := strings.CutSuffix(name, "*"); isPrefix {
		return f.and(true, column+" BETWEEN ? AND ?", prefix, prefix+"~")
	}
	return f.and(name != "", column+" = ?", name)
}

func (f *filter) where() string { return " WHERE " + strings.Join(f.terms, " AND ") }

const (
	summed       = "CAST(SUM(reads) AS BIGINT), CAST(SUM(writes) AS BIGINT), CAST(SUM(refused) AS BIGINT)"
	busiestFirst = " ORDER BY SUM(total) DESC, 1 LIMIT ?"
)

func namedUseFields(u *api.Use) []any { return []any{&u.Name, &u.Reads, &u.Writes, &u.Refused} }

// sumsPicked picks the sums that add up to the filter's traffic. Adding 0 keeps a client's from being looked for among all of a day.
func sumsPicked(by TrafficFilter, since time.Time) *filter {
	f := new(filter).named(by.resourceColumn(), by.Resource)
	if by.Client == "" {
		return f.and(true, "kind = ? AND since >= ?", string(ByResource), micros(since))
	}
	return f.named("name", by.Client).and(true, "kind = ? AND logged = FALSE AND since + 0 >= ?", string(ByClient), micros(since))
}

// TrafficByHour gives the hours that had traffic, oldest first.
func (tx *Tx) TrafficByHour(by TrafficFilter, since time.Time) ([]api.UsageHour, error) {
	fields := func(h *api.UsageHour) []any { return []any{at(&h.Start), &h.Reads, &h.Writes, &h.Refused} }
	if by.Client == "" {
		f := sumsPicked(by, since)
		return all(tx, reads(trafficSums), fields, "SELECT since, "+summed+" FROM traffic_sums"+f.where()+" GROUP BY 1 ORDER BY 1", f.args...)
	}
	f := new(filter).named("client", by.Client).named(by.resourceColumn(), by.Resource).and(true, "NOT logged AND hour >= ?", micros(since))
	return all(tx, reads(trafficCounts), fields, "SELECT hour, "+summed+" FROM traffic_counts"+f.where()+" GROUP BY 1 ORDER BY 1", f.args...)
}

// BusiestResources ranks the resources from the start of a day on.
func (tx *Tx) BusiestResources(by TrafficFilter, since time.Time, limit int) ([]api.Use, error) {
	f := sumsPicked(by, since)
	return all(tx, reads(trafficSums), namedUseFields, "SELECT resource, "+summed+" FROM traffic_sums"+f.where()+" GROUP BY 1"+busiestFirst, append(f.args, limit)...)
}

// BusiestClients ranks the clients that a filter names, from the start of a day on. It reads all their sums.
func (tx *Tx) BusiestClients(by TrafficFilter, since time.Time, limit int) ([]api.Use, error) {
	f := sumsPicked(by, since)
	return all(tx, reads(trafficSums), namedUseFields, "SELECT name, "+summed+" FROM traffic_sums"+f.where()+" GROUP BY 1"+busiestFirst, append(f.args, limit)...)
}

// BusiestOfDay gives a day's largest sums of clients or places, on some resources or with "" on all.
func (tx *Tx) BusiestOfDay(kind SumKind, resource string, day time.Time, limit int) ([]api.Use, error) {
	f := new(filter).named("resource", resource).and(true, "kind = ? AND since = ?", string(kind), micros(day))
	return all(tx, reads(trafficSums), func(u *api.Use) []any { return append(namedUseFields(u), &u.Resource, &u.Logged) },
		"SELECT name, reads, writes, refused, resource, logged FROM traffic_sums"+f.where()+" ORDER BY total DESC LIMIT ?", append(f.args, limit)...)
}

// SumOf adds up the days of one client or place.
func (tx *Tx) SumOf(kind SumKind, u api.Use, resource string, since time.Time) (sum api.TrafficTotals, err error) {
	f := new(filter).named("resource", resource).and(true, "kind = ? AND name = ? AND logged = ? AND since + 0 >= ?", string(kind), u.Name, u.Logged, micros(since))
	days, err := all(tx, reads(trafficSums), func(t *api.TrafficTotals) []any { return []any{&t.Reads, &t.Writes, &t.Refused} },
		"SELECT reads, writes, refused FROM traffic_sums"+f.where(), f.args...)
	for _, day := range days {
		sum = policy.AddTotals(sum, day)
	}
	return sum, err
}

func sumKeyFields(s *TrafficSum) []any {
	return []any{&s.Kind, &s.Name, &s.Logged, &s.Resource, at(&s.Since)}
}

const selectSumKey = "SELECT kind, name, logged, resource, since FROM traffic_sums"

// TrafficSumsBefore gives sums of times that began before a time, without their totals.
func (tx *Tx) TrafficSumsBefore(t time.Time, limit int) ([]TrafficSum, error) {
	return all(tx, reads(trafficSums), sumKeyFields, selectSumKey+" WHERE kind IN (?, ?, ?) AND since < ? LIMIT ?",
		string(ByResource), string(ByClient), string(ByPlace), micros(t), limit)
}

// CrowdedDay is a resource's day, and how many places have a sum in it.
type CrowdedDay struct {
	Resource string
	Since    time.Time
	Places   int
}

// CrowdedDays gives those with more than most places.
func (tx *Tx) CrowdedDays(most int) ([]CrowdedDay, error) {
	return all(tx, reads(trafficSums), func(d *CrowdedDay) []any { return []any{&d.Resource, at(&d.Since), &d.Places} },
		`SELECT resource, since, COUNT(*) FROM traffic_sums WHERE kind = ? GROUP BY 1, 2 HAVING COUNT(*) > ?`, string(ByPlace), most)
}

// QuietestPlaces gives the smallest sums of places in a day, without their totals.
func (tx *Tx) QuietestPlaces(d CrowdedDay, limit int) ([]TrafficSum, error) {
	return all(tx, reads(trafficSums), sumKeyFields, selectSumKey+" WHERE kind = ? AND resource = ? AND since = ? ORDER BY total LIMIT ?",
		string(ByPlace), d.Resource, micros(d.Since), limit)
}

// DropTrafficSum drops one sum.
func (tx *Tx) DropTrafficSum(s TrafficSum) error {
	return tx.exec(writes(trafficSums), `DELETE FROM traffic_sums WHERE kind = ? AND name = ? AND logged = ? AND resource = ? AND since = ?`,
		string(s.Kind), s.Name, s.Logged, s.Resource, micros(s.Since))
}

// TakeFromSums undoes SumTraffic, and drops a sum of which nothing is left.
func (tx *Tx) TakeFromSums(sums []TrafficSum) error {
	for _, s := range sums {
		left, err := one(tx, writes(trafficSums), value[int64], `UPDATE traffic_sums SET reads = reads - ?, writes = writes - ?, refused = refused - ?, total = total - ?
			WHERE kind = ? AND name = ? AND logged = ? AND resource = ? AND since = ? RETURNING total`,
			s.Reads, s.Writes, s.Refused, s.Reads+s.Writes+s.Refused, string(s.Kind), s.Name, s.Logged, s.Resource, micros(s.Since))
		if err == nil && left <= 0 {
			err = tx.DropTrafficSum(s)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}
