package store

import "example.org/commons/api"

// inFamily also takes a cohort, and an origin, whose members are in their maker's family if that is an agent.
const inFamily = "(family = ? OR cohort = ? OR origin <> '' AND origin = ?)"

// FamilyCount is a family, known by its oldest member that has not retired.
type FamilyCount struct {
	Name, First     string
	FirstID         int64
	Members, Active int
}

const countMembers = "COALESCE(MIN(id), 0) AS oldest, COUNT(*) AS members, COUNT(CASE WHEN state <> 'suspended' THEN 1 END) AS active"

const selectFamily = "SELECT f.name, COALESCE((SELECT name FROM principals WHERE id = f.oldest), ''), f.oldest, f.members, f.active FROM "

func familyFields(f *FamilyCount) []any {
	return []any{&f.Name, &f.First, &f.FirstID, &f.Members, &f.Active}
}

// Family counts those of a family or an origin that are not retired. With none, it has no First.
func (tx *Tx) Family(name string) (FamilyCount, error) {
	return one(tx, reads(principals), familyFields,
		selectFamily+"(SELECT CAST(? AS TEXT) AS name, "+countMembers+" FROM principals WHERE state <> 'retired' AND "+inFamily+") f", name, name, name, name)
}

// SuspendedMembers gives the members of a family or an origin that are suspended by their own rows, oldest first.
func (tx *Tx) SuspendedMembers(family string) ([]string, error) {
	return all(tx, reads(principals), value[string], "SELECT name FROM principals WHERE state = 'suspended' AND "+inFamily+" ORDER BY id", family, family, family)
}

// FamilyFilter picks the families of a sponsor, or those in a space, or with neither all.
type FamilyFilter struct {
	Sponsor, Space string
	OrInSpaces     bool // besides the sponsor's, those in any space
}

// Families lists the cohorts of agents and monitors, oldest first.
func (tx *Tx) Families(by FamilyFilter, w Window) ([]FamilyCount, error) {
	// The joined strings keep this to the index that is in the order of cohorts.
	f := new(filter).
		and(true, "sponsor <> '' AND state <> 'retired'").
		and(by.Sponsor != "" && !by.OrInSpaces, "sponsor || '' = ?", by.Sponsor).
		and(by.Sponsor != "" && by.OrInSpaces, "(sponsor || '' = ? OR space <> '')", by.Sponsor).
		and(by.Space != "", "space || '' = ?", by.Space)
	return all(tx, reads(principals, principalSponsors), familyFields, selectFamily+"(SELECT cohort AS name, "+countMembers+" FROM principals"+f.where()+
		" GROUP BY cohort HAVING MIN(id) > ? ORDER BY oldest LIMIT ?) f ORDER BY f.oldest", append(f.args, w.From, w.Limit)...)
}

// SponsorCount is how many agents and monitors a human has in one space, or outside all.
type SponsorCount struct {
	api.Sponsorship
	Space string
}

// SponsorCounts counts those that are not retired, in the order of their sponsors' names.
func (tx *Tx) SponsorCounts() ([]SponsorCount, error) {
	return all(tx, reads(principals, principalSponsors), func(c *SponsorCount) []any { return []any{&c.Sponsor, &c.Space, &c.Agents} },
		`SELECT sponsor, space, COUNT(*) FROM principals WHERE sponsor <> '' AND state <> 'retired' GROUP BY sponsor, space ORDER BY sponsor, space`)
}
