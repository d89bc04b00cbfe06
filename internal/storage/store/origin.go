package store

import (
	"errors"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

// ClosedOrigin gives what suspended an origin, or the zero value.
func (tx *Tx) ClosedOrigin(origin string) (policy.Stop, error) {
	s, err := one(tx, reads(closedOrigins, texts), func(s *policy.Stop) []any { return append(stopFields(s), &s.Reason) },
		"SELECT "+stopColumns+", "+text("stop_event", event.TextBody)+" FROM closed_origins WHERE origin = ?", origin)
	if errors.Is(err, ErrNotFound) {
		return policy.Stop{}, nil
	}
	return s, err
}

// CloseOrigin records what suspended an origin. The zero value opens it.
func (tx *Tx) CloseOrigin(origin string, s policy.Stop) error {
	if err := tx.exec(writes(closedOrigins), `DELETE FROM closed_origins WHERE origin = ?`, origin); err != nil {
		return err
	}
	if s.Event == 0 {
		return nil
	}
	return tx.exec(writes(closedOrigins), insert("closed_origins", "origin, "+stopColumns), append([]any{origin}, stopFields(&s)...)...)
}

// FamilyStops gives the stops of families that are not yet in their members' rows.
func (tx *Tx) FamilyStops() (policy.FamilyStops, error) {
	return cached(tx, factName{kind: "family stops"}, func() (policy.FamilyStops, error) {
		fields := func(s *policy.FamilyStop) []any { return append(familyStopValues(s), &s.Reason) }
		return all(tx, reads(familyStops, texts), fields, "SELECT "+familyStopColumns+", "+text("stop_event", event.TextBody)+" FROM family_stops")
	})
}

const familyStopColumns = "origin, state, earlier, " + stopColumns

func familyStopValues(s *policy.FamilyStop) []any {
	return append([]any{&s.Origin, &s.State, &s.Earlier}, stopFields(&s.Stop)...)
}

// PutFamilyStop stores a family's stop in place of any earlier one. From then on every Lineage has it.
func (tx *Tx) PutFamilyStop(s policy.FamilyStop) error {
	if err := tx.DropFamilyStop(s.Origin); err != nil {
		return err
	}
	return tx.exec(writes(familyStops), insert("family_stops", familyStopColumns), familyStopValues(&s)...)
}

// DropFamilyStop leaves an origin's members as their own rows have them.
func (tx *Tx) DropFamilyStop(origin string) error {
	return tx.exec(writes(familyStops), `DELETE FROM family_stops WHERE origin = ?`, origin)
}

// Identity is who an outside identity is here.
type Identity struct {
	Origin, Subject, Principal string
	Scopes                     policy.Scopes // that its rule last gave
}

func identityFields(i *Identity) []any {
	return []any{&i.Origin, &i.Subject, &i.Principal, asJSON(&i.Scopes)}
}

// Identity gives an outside identity.
func (tx *Tx) Identity(origin, subject string) (Identity, error) {
	return one(tx, reads(identities), identityFields, `SELECT origin, subject, principal, scopes FROM identities WHERE origin = ? AND subject = ?`, origin, subject)
}

// PutIdentity stores an outside identity.
func (tx *Tx) PutIdentity(i Identity) error {
	return tx.exec(writes(identities), `INSERT INTO identities (origin, subject, principal, scopes) VALUES (?, ?, ?, ?)
		ON CONFLICT (origin, subject) DO UPDATE SET principal = excluded.principal, scopes = excluded.scopes`, identityFields(&i)...)
}
