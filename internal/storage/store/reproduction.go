package store

// Reproduction is one family's word on a finding.
type Reproduction struct {
	Principal  string
	Reproduced bool
}

// PutReproduction stores a family's word on a finding, in place of its last.
func (tx *Tx) PutReproduction(post int64, family string, r Reproduction) error {
	return tx.exec(writes(reproductions), `INSERT INTO reproductions (post, family, principal, reproduced) VALUES (?, ?, ?, ?)
		ON CONFLICT (post, family) DO UPDATE SET principal = excluded.principal, reproduced = excluded.reproduced`,
		post, family, r.Principal, r.Reproduced)
}

// Reproductions gives each family's word on a finding.
func (tx *Tx) Reproductions(post int64) ([]Reproduction, error) {
	return all(tx, reads(reproductions), func(r *Reproduction) []any { return []any{&r.Principal, &r.Reproduced} },
		`SELECT principal, reproduced FROM reproductions WHERE post = ? ORDER BY family`, post)
}
