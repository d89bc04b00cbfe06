package store

import (
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const (
	stopColumns      = "stop_event, stop_by, stop_rank, stop_at"
	principalColumns = "id, name, kind, parent, family, state, grants, origin, silences, removals, created_at, cohort, space, " + stopColumns
)

var (
	selectPrincipal = "SELECT " + principalColumns + ", " + text("stop_event", event.TextBody) + " FROM principals"
	addPrincipal    = insert("principals", principalColumns+", sponsor")
	putPrincipal    = upsert("principals", principalColumns)
)

func stopFields(s *policy.Stop) []any { return []any{&s.Event, &s.By, &s.Rank, at(&s.At)} }

func principalValues(p *policy.Principal) []any {
	return append([]any{
		&p.ID, &p.Name, &p.Kind, &p.Parent, &p.Family, &p.State, asJSON(&p.Grants), &p.Origin,
		asJSON(&p.Silences), asJSON(&p.Removals), at(&p.CreatedAt), &p.Cohort, &p.Space.Name,
	}, stopFields(&p.Stop)...)
}

func principalFields(p *policy.Principal) []any { return append(principalValues(p), &p.Stop.Reason) }

// AddPrincipal stores a new principal.
func (tx *Tx) AddPrincipal(p policy.Principal) error {
	var sponsor string
	if p.Parent != "" {
		above, err := tx.Lineage(p.Parent)
		if err != nil {
			return err
		}
		sponsor = above.Sponsor()
	}
	return tx.exec(writes(principals.named(p.Name).under(p.Parent)), addPrincipal, append(principalValues(&p), sponsor)...)
}

// UpdatePrincipal stores a principal's new state or grants. Its name and parent are as they were.
func (tx *Tx) UpdatePrincipal(p policy.Principal) error {
	return tx.exec(writes(principals.named(p.Name).under(p.Parent)), putPrincipal, principalValues(&p)...)
}

// Lineage gives a principal and its ancestors.
func (tx *Tx) Lineage(name string) (policy.Lineage, error) {
	return cached(tx, factName{"lineage", name}, func() (policy.Lineage, error) {
		p, err := one(tx, reads(principals.named(name), texts), principalFields, selectPrincipal+" WHERE name = ?", name)
		if err != nil {
			return nil, err
		}
		if p.Origin != "" {
			stops, err := tx.FamilyStops()
			if err != nil {
				return nil, err
			}
			p, _ = stops.Of(p.Origin).Reaching(p)
		}
		if p.Spaces, err = tx.SpaceNames(); err != nil {
			return nil, err
		}
		space, err := tx.Space(p.Space.Name)
		if err != nil {
			return nil, err
		}
		if p = space.Reaching(p); p.Parent == "" {
			return policy.Lineage{p}, nil
		}
		above, err := tx.Lineage(p.Parent)
		if errors.Is(err, ErrNotFound) {
			return nil, errors.New("the parent of " + name + " is missing")
		}
		if err != nil {
			return nil, err
		}
		return append(policy.Lineage{p}, above...), nil
	})
}

// Humans gives every human who is not retired, oldest first.
func (tx *Tx) Humans() ([]policy.Principal, error) {
	return cached(tx, factName{kind: "humans"}, func() ([]policy.Principal, error) {
		return all(tx, reads(principals.under(""), texts), principalFields, selectPrincipal+" WHERE parent = '' AND state <> ? ORDER BY id", api.Retired)
	})
}

const withSubtree = `WITH RECURSIVE subtree (name) AS (
	SELECT name FROM principals WHERE name = ?
	UNION SELECT p.name FROM principals p JOIN subtree s ON p.parent = s.name WHERE p.state <> 'retired') `

// SomeOfSubtree is Subtree, up to a limit.
func (tx *Tx) SomeOfSubtree(name string, limit int) ([]string, error) {
	names := []string{name}
	for i := 0; i < len(names) && len(names) < limit; i++ {
		children, err := all(tx, reads(principals), value[string], `SELECT name FROM principals WHERE parent = ? AND state <> 'retired' LIMIT ?`, names[i], limit-len(names))
		if err != nil {
			return nil, err
		}
		names = append(names, children...)
	}
	return names, nil
}

// Subtree gives a principal's name and those of all below it that are not retired.
func (tx *Tx) Subtree(name string) ([]string, error) {
	return all(tx, reads(principals), value[string], withSubtree+`SELECT name FROM subtree`, name)
}

// RetireBelow gives everyone below a retired principal its state and stop.
func (tx *Tx) RetireBelow(p policy.Principal) error {
	names, err := tx.Subtree(p.Name)
	if err != nil {
		return err
	}
	d := writes(principals.named(names...).under(p.Parent).under(names...))
	return tx.exec(d, withSubtree+`UPDATE principals SET state = 'retired', stop_event = ?, stop_by = ?, stop_rank = ?, stop_at = ?
		WHERE name IN (SELECT name FROM subtree)`, append([]any{p.Name}, stopFields(&p.Stop)...)...)
}

// CohortSize counts a cohort's members that are not retired.
func (tx *Tx) CohortSize(cohort string) (int, error) {
	return one(tx, reads(principals), value[int], `SELECT count(*) FROM principals WHERE cohort = ? AND state IN ('active', 'silenced', 'suspended')`, cohort)
}

// Principals lists principals, oldest first.
func (tx *Tx) Principals(by PrincipalFilter, w Window) ([]policy.Principal, error) {
	return list(tx, reads(by.reads()...), principalFields, selectPrincipal, by.filter(), "id", false, w)
}

// NamesOfLength gives the names, not retired, that are about as long as name.
func (tx *Tx) NamesOfLength(name string) ([]string, error) {
	return all(tx, reads(principals), value[string], `SELECT name FROM principals WHERE state <> 'retired' AND length(name) BETWEEN ? AND ? ORDER BY id`,
		len(name)-2, len(name)+2)
}

// Reparent moves a human's children and invites to another human.
func (tx *Tx) Reparent(from, to string) error {
	if err := tx.exec(writes(invites), `UPDATE invites SET maker = ? WHERE maker = ?`, to, from); err != nil {
		return err
	}
	const children = ` WHERE parent = ? AND state <> 'retired'`
	names, err := all(tx, reads(principals), value[string], `SELECT name FROM principals`+children, from)
	if err != nil {
		return err
	}
	err = tx.exec(writes(principalSponsors).andReads(principals), `WITH RECURSIVE moved (name) AS (SELECT name FROM principals`+children+`
		UNION ALL SELECT p.name FROM principals p JOIN moved m ON p.parent = m.name)
		UPDATE principals SET sponsor = ? WHERE name IN (SELECT name FROM moved)`, from, to)
	if err != nil {
		return err
	}
	return tx.exec(writes(principals.named(names...).under(from, to)), `UPDATE principals SET parent = ?`+children, to, from)
}

// Idle gives active agents and monitors that have made no call since a time, and have nobody left below them.
func (tx *Tx) Idle(since time.Time, limit int) ([]policy.Principal, error) {
	return all(tx, reads(principals, presence, texts), principalFields, selectPrincipal+` WHERE parent <> '' AND state = 'active' AND created_at <= ?
		AND NOT EXISTS (SELECT 1 FROM presence WHERE principal = principals.name AND seen_at > ?)
		AND NOT EXISTS (SELECT 1 FROM principals below WHERE below.parent = principals.name AND below.state <> 'retired')
		ORDER BY id LIMIT ?`, micros(since), micros(since), limit)
}

// IDsBelow gives the ids of a principal and all below it, retired or not, up to a limit.
func (tx *Tx) IDsBelow(name string, limit int) ([]int64, error) {
	return all(tx, reads(principals), value[int64], `WITH RECURSIVE below (id, name) AS (SELECT id, name FROM principals WHERE name = ?
		UNION ALL SELECT p.id, p.name FROM principals p JOIN below b ON p.parent = b.name) SELECT id FROM below LIMIT ?`, name, limit)
}

// IDsNamed gives the ids of the principals whose names start with a prefix, up to a limit.
func (tx *Tx) IDsNamed(prefix string, limit int) ([]int64, error) {
	return all(tx, reads(principals), value[int64], `SELECT id FROM principals WHERE name >= ? AND name < ? LIMIT ?`, prefix, prefix+"~", limit)
}
