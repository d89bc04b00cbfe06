package store

import (
	"time"

	"example.org/commons/internal/policy"
)

const signInColumns = "id, principal, narrowed, token, token_ttl, expires_at, used"

func signInFields(c *policy.SignInCode) []any {
	return []any{&c.ID, &c.Principal, asJSON(&c.Narrowed), &c.Token, (*int64)(&c.TokenTTL), at(&c.ExpiresAt), &c.Used}
}

// AddSignInCode stores a code under its hash, and forgets some that have expired.
func (tx *Tx) AddSignInCode(c policy.SignInCode, hash []byte, now time.Time) error {
	if err := tx.exec(writes(signIns), `DELETE FROM sign_ins WHERE id IN (SELECT id FROM sign_ins WHERE expires_at < ? ORDER BY expires_at LIMIT 100)`, micros(now)); err != nil {
		return err
	}
	return tx.exec(writes(signIns), insert("sign_ins", signInColumns+", hash"), append(signInFields(&c), hash)...)
}

// SignInCode finds a code by its hash.
func (tx *Tx) SignInCode(hash []byte) (policy.SignInCode, error) {
	return one(tx, reads(signIns), signInFields, "SELECT "+signInColumns+" FROM sign_ins WHERE hash = ?", hash)
}

// UseSignInCode records that a code has been used.
func (tx *Tx) UseSignInCode(id int64) error {
	return tx.exec(writes(signIns), `UPDATE sign_ins SET used = TRUE WHERE id = ?`, id)
}
