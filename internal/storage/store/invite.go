package store

import "example.org/commons/internal/policy"

const (
	inviteColumns = "id, maker, token, narrowed, prefix, scopes, uses, used, token_ttl, expires_at, revoked_at, space, each_own"
	selectInvite  = "SELECT " + inviteColumns + " FROM invites"
)

func inviteFields(i *policy.Invite) []any {
	return []any{
		&i.ID, &i.Maker, &i.Token, asJSON(&i.Narrowed), &i.Prefix, asJSON(&i.Scopes), &i.Uses, &i.Used,
		(*int64)(&i.TokenTTL), at(&i.ExpiresAt), at(&i.RevokedAt), &i.Space, &i.Each,
	}
}

// AddInvite stores an invite under the hash of its code.
func (tx *Tx) AddInvite(i policy.Invite, hash []byte) error {
	return tx.exec(writes(invites), insert("invites", inviteColumns+", hash"), append(inviteFields(&i), hash)...)
}

// RekeyInvite gives an invite a new code.
func (tx *Tx) RekeyInvite(id int64, hash []byte) error {
	return tx.exec(writes(invites), `UPDATE invites SET hash = ? WHERE id = ?`, hash, id)
}

// UpdateInvite stores an invite's use or revocation.
func (tx *Tx) UpdateInvite(i policy.Invite) error {
	return tx.exec(writes(invites), `UPDATE invites SET used = ?, revoked_at = ? WHERE id = ?`, i.Used, micros(i.RevokedAt), i.ID)
}

// Invite gives an invite.
func (tx *Tx) Invite(id int64) (policy.Invite, error) {
	return one(tx, reads(invites), inviteFields, selectInvite+" WHERE id = ?", id)
}

// InviteByHash finds an invite by the hash of its code.
func (tx *Tx) InviteByHash(hash []byte) (policy.Invite, error) {
	return one(tx, reads(invites), inviteFields, selectInvite+" WHERE hash = ?", hash)
}

// Invites lists a maker's invites, or with "" everyone's, newest first.
func (tx *Tx) Invites(maker string, w Window) ([]policy.Invite, error) {
	return list(tx, reads(invites), inviteFields, selectInvite, new(filter).and(maker != "", "maker = ?", maker), "id", true, w)
}

// InviteMakers gives everyone who has made an invite. It steps from one to the next in the index.
func (tx *Tx) InviteMakers() ([]string, error) {
	return all(tx, reads(invites), value[string], `WITH RECURSIVE makers (name) AS (SELECT min(maker) FROM invites
		UNION ALL SELECT (SELECT min(maker) FROM invites WHERE maker > name) FROM makers WHERE name IS NOT NULL)
		SELECT name FROM makers WHERE name IS NOT NULL`)
}

// InvitesInto lists the invites into a space, newest first.
func (tx *Tx) InvitesInto(space string, w Window) ([]policy.Invite, error) {
	return list(tx, reads(invites), inviteFields, selectInvite, new(filter).and(true, "space = ?", space), "id", true, w)
}
