package store

import (
	"errors"
	"time"

	"example.org/commons/internal/policy"
)

const (
	inviteColumns = "id, maker, token, narrowed, prefix, scopes, uses, used, token_ttl, expires_at, revoked_at"
	selectInvite  = "SELECT " + inviteColumns + " FROM invites"
)

func inviteFields(i *policy.Invite) []any {
	return []any{
		&i.ID, &i.Maker, &i.Token, asJSON(&i.Narrowed), &i.Prefix, asJSON(&i.Scopes), &i.Uses, &i.Used,
		(*int64)(&i.TokenTTL), at(&i.ExpiresAt), at(&i.RevokedAt),
	}
}

// AddInvite stores an invite under the hash of its code.
func (tx *Tx) AddInvite(i policy.Invite, hash []byte) error {
	return tx.exec(insert("invites", inviteColumns+", hash"), append(inviteFields(&i), hash)...)
}

// RekeyInvite gives an invite a new code.
func (tx *Tx) RekeyInvite(id int64, hash []byte) error {
	return tx.exec(`UPDATE invites SET hash = ? WHERE id = ?`, hash, id)
}

// UpdateInvite stores an invite's use or revocation.
func (tx *Tx) UpdateInvite(i policy.Invite) error {
	return tx.exec(`UPDATE invites SET used = ?, revoked_at = ? WHERE id = ?`, i.Used, micros(i.RevokedAt), i.ID)
}

// Invite gives an invite.
func (tx *Tx) Invite(id int64) (policy.Invite, error) {
	return one(tx, inviteFields, selectInvite+" WHERE id = ?", id)
}

// InviteByHash finds an invite by the hash of its code.
func (tx *Tx) InviteByHash(hash []byte) (policy.Invite, error) {
	return one(tx, inviteFields, selectInvite+" WHERE hash = ?", hash)
}

// Invites lists invites, newest first.
func (tx *Tx) Invites(w Window) ([]policy.Invite, error) {
	return list(tx, inviteFields, selectInvite, new(filter), "id", true, w)
}

// ClosedOrigin gives what suspended an origin, or the zero value.
func (tx *Tx) ClosedOrigin(origin string) (policy.Stop, error) {
	s, err := one(tx, func(s *policy.Stop) []any { return append(stopFields(s), &s.Reason) },
		"SELECT "+stopColumns+", "+text("stop_event", TextBody)+" FROM closed_origins WHERE origin = ?", origin)
	if errors.Is(err, ErrNotFound) {
		return policy.Stop{}, nil
	}
	return s, err
}

// CloseOrigin records what suspended an origin. The zero value opens it.
func (tx *Tx) CloseOrigin(origin string, s policy.Stop) error {
	if err := tx.exec(`DELETE FROM closed_origins WHERE origin = ?`, origin); err != nil || s.Event == 0 {
		return err
	}
	return tx.exec(insert("closed_origins", "origin, "+stopColumns), append([]any{origin}, stopFields(&s)...)...)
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
	return one(tx, identityFields, `SELECT origin, subject, principal, scopes FROM identities WHERE origin = ? AND subject = ?`, origin, subject)
}

// PutIdentity stores an outside identity.
func (tx *Tx) PutIdentity(i Identity) error {
	return tx.exec(`INSERT INTO identities (origin, subject, principal, scopes) VALUES (?, ?, ?, ?)
		ON CONFLICT (origin, subject) DO UPDATE SET principal = excluded.principal, scopes = excluded.scopes`, identityFields(&i)...)
}

// Reparent moves a human's children and invites to another human.
func (tx *Tx) Reparent(from, to string) error {
	if err := tx.exec(`UPDATE invites SET maker = ? WHERE maker = ?`, to, from); err != nil {
		return err
	}
	return tx.change(access, `UPDATE principals SET parent = ? WHERE parent = ? AND state <> 'retired'`, to, from)
}

// Idle gives active agents and monitors that have made no call since a time, and have nobody left below them.
func (tx *Tx) Idle(since time.Time, limit int) ([]policy.Principal, error) {
	return all(tx, principalFields, selectPrincipal+` WHERE parent <> '' AND state = 'active' AND created_at <= ?
		AND NOT EXISTS (SELECT 1 FROM presence WHERE principal = principals.name AND seen_at > ?)
		AND NOT EXISTS (SELECT 1 FROM principals below WHERE below.parent = principals.name AND below.state <> 'retired')
		ORDER BY id LIMIT ?`, micros(since), micros(since), limit)
}

const signInColumns = "id, principal, narrowed, token, token_ttl, expires_at, used"

func signInFields(c *policy.SignInCode) []any {
	return []any{&c.ID, &c.Principal, asJSON(&c.Narrowed), &c.Token, (*int64)(&c.TokenTTL), at(&c.ExpiresAt), &c.Used}
}

// AddSignInCode stores a code under its hash, and forgets those that have expired.
func (tx *Tx) AddSignInCode(c policy.SignInCode, hash []byte, now time.Time) error {
	if err := tx.exec(`DELETE FROM sign_ins WHERE expires_at < ?`, micros(now)); err != nil {
		return err
	}
	return tx.exec(insert("sign_ins", signInColumns+", hash"), append(signInFields(&c), hash)...)
}

// SignInCode finds a code by its hash.
func (tx *Tx) SignInCode(hash []byte) (policy.SignInCode, error) {
	return one(tx, signInFields, "SELECT "+signInColumns+" FROM sign_ins WHERE hash = ?", hash)
}

// UseSignInCode records that a code has been used.
func (tx *Tx) UseSignInCode(id int64) error {
	return tx.exec(`UPDATE sign_ins SET used = TRUE WHERE id = ?`, id)
}
