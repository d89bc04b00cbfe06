package store

import (
	"slices"
	"strings"
	"time"

	"example.org/commons/internal/policy"
)

// A shelf is the start of a place in lease_places: one resource's exclusive
// leases, its shared ones, or one holder's there. Paths follow it, each ended
// by a slash, so that all within a folder is one stretch of places.
type shelf string

func modeShelf(resource string, shared bool) shelf {
	if shared {
		return shelf("s " + resource + " /")
	}
	return shelf("x " + resource + " /")
}

func holderShelf(resource, holder string) shelf { return shelf("@" + holder + " " + resource + " /") }

// places gives where a lease on some paths lies.
func (s shelf) places(paths policy.Paths) []string {
	if len(paths) == 0 {
		return []string{string(s)}
	}
	places := make([]string, len(paths))
	for i, p := range paths {
		places[i] = string(s) + p + "/"
	}
	return places
}

// above gives the places of the folders that hold the paths, the whole resource among them.
func (s shelf) above(paths policy.Paths) (places []string) {
	for _, place := range s.places(paths) {
		for i := len(s) - 1; i < len(place)-1; i++ {
			if place[i] == '/' {
				places = append(places, place[:i+1])
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// endOf gives what follows every place within one.
func endOf(place string) string { return strings.TrimSuffix(place, "/") + "0" }

// overlapping gives the start and the end of each stretch of places that overlap the paths.
func (s shelf) overlapping(paths policy.Paths) (stretches []any) {
	for _, place := range s.above(paths) {
		stretches = append(stretches, place, place+"\x01") // no path has a control character
	}
	for _, place := range s.places(paths) {
		stretches = append(stretches, place, endOf(place))
	}
	return stretches
}

var (
	putPlaces = rowsStatement{
		before: "INSERT INTO lease_places (place, id, holder, expires_at) VALUES ", row: "(?, ?, ?, ?)",
		after: " ON CONFLICT (place, id) DO UPDATE SET expires_at = excluded.expires_at",
	}
	dropPlaces = rowsStatement{
		before: "DELETE FROM lease_places WHERE (place, id) IN (SELECT column1, column2 FROM (VALUES ",
		row:    "(CAST(? AS TEXT), CAST(? AS BIGINT))", after: ") v)",
	}
	leasesAt = rowsStatement{before: selectLease + " WHERE id IN (SELECT id FROM lease_places WHERE place IN (", row: "?", after: "))"}
	// Each stretch has a query of its own. In a join, PostgreSQL would compare every place with every stretch.
	firstWithin = rowsStatement{before: "WITH v (first, beyond) AS (VALUES ", row: "(CAST(? AS TEXT), CAST(? AS TEXT))", after: `)
		SELECT id FROM (SELECT (SELECT id FROM lease_places WHERE place >= v.first AND place < v.beyond AND expires_at > ? AND holder <> ?
			ORDER BY place LIMIT 1) AS id FROM v) found WHERE id IS NOT NULL LIMIT 1`}
)

// placeLeases keeps open leases in their places, and takes ended ones out.
func (tx *Tx) placeLeases(ls []policy.Lease) error {
	var put, drop []any
	var shelves []string
	for _, l := range ls {
		for _, resource := range l.Resources {
			own := holderShelf(resource, l.Holder)
			shelves = append(shelves, string(own))
			for _, place := range slices.Concat(own.places(l.Paths), modeShelf(resource, l.Shared).places(l.Paths)) {
				if l.EndedAt.IsZero() {
					put = append(put, place, l.ID, l.Holder, micros(l.ExpiresAt))
				} else {
					drop = append(drop, place, l.ID)
				}
			}
		}
	}
	d := writes(leasePlaces.named(slices.Compact(shelves)...))
	if err := tx.execRows(d, putPlaces, put); err != nil {
		return err
	}
	return tx.execRows(d, dropPlaces, drop)
}

// OwnLeases gives a holder's open leases on a resource that cover any of the paths, or with none all of it.
func (tx *Tx) OwnLeases(resource, holder string, paths policy.Paths) ([]policy.Lease, error) {
	own := holderShelf(resource, holder)
	load := func() (found []policy.Lease, err error) {
		var places []any
		for _, place := range slices.Concat(own.above(paths), own.places(paths)) {
			places = append(places, place)
		}
		// A lease never changes without its places.
		d := reads(leasePlaces.named(string(own)), placedLeases)
		err = leasesAt.each(places, func(query string, args []any) error {
			some, err := all(tx, d, leaseFields, query, args...)
			found = append(found, some...)
			return err
		})
		return eachOnce(found, func(l policy.Lease) int64 { return l.ID }), err
	}
	if len(paths) > 1 {
		return load()
	}
	return cached(tx, factName{"own leases", own.places(paths)[0]}, load)
}

// InTheWay gives one live lease on a resource that conflicts with c, or none if there is none.
// It passes over those of one holder, unless that is "".
func (tx *Tx) InTheWay(resource string, c policy.Coverage, except string, now time.Time) (found []policy.Lease, err error) {
	stretches := modeShelf(resource, false).overlapping(c.Paths)
	if !c.Shared {
		stretches = append(stretches, modeShelf(resource, true).overlapping(c.Paths)...)
	}
	var ids []int64
	err = firstWithin.each(stretches, func(query string, args []any) error {
		if len(ids) == 0 {
			ids, err = all(tx, reads(leasePlaces), value[int64], query, append(slices.Clip(args), micros(now), except)...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return loadEach(ids, tx.Lease)
}

// SharedLeases counts the live shared leases on a resource, and gives the one that ends first.
func (tx *Tx) SharedLeases(resource string, now time.Time) (int, []policy.Lease, error) {
	const live = " FROM lease_places WHERE place >= ? AND place < ? AND expires_at > ?"
	start := string(modeShelf(resource, true))
	count, err := one(tx, reads(leasePlaces), value[int], "SELECT count(DISTINCT id)"+live, start, endOf(start), micros(now))
	if err != nil {
		return 0, nil, err
	}
	ids, err := all(tx, reads(leasePlaces), value[int64], "SELECT id"+live+" ORDER BY expires_at, id LIMIT 1", start, endOf(start), micros(now))
	if err != nil {
		return 0, nil, err
	}
	first, err := loadEach(ids, tx.Lease)
	return count, first, err
}
