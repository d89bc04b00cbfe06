package store

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

const (
	tokenColumns = "id, principal, scopes, maker, vouched, created_at, expires_at, revoked_at"
	selectToken  = "SELECT " + tokenColumns + " FROM tokens"
)

func tokenFields(t *policy.Token) []any {
	return []any{&t.ID, &t.Principal, asJSON(&t.Scopes), &t.Maker, &t.Vouched, at(&t.CreatedAt), at(&t.ExpiresAt), at(&t.RevokedAt)}
}

// AddToken stores a token under the hash of its secret.
func (tx *Tx) AddToken(t policy.Token, hash []byte) error {
	return tx.exec(writes(tokens.hashed(string(hash))), insert("tokens", tokenColumns+", hash, warn_at"), append(tokenFields(&t), hash, micros(t.WarnAt()))...)
}

// TokenByHash finds a token by the hash of its secret.
func (tx *Tx) TokenByHash(hash []byte) (policy.Token, error) {
	return cached(tx, factName{"token", string(hash)}, func() (policy.Token, error) {
		return one(tx, reads(tokens.hashed(string(hash))), tokenFields, selectToken+" WHERE hash = ?", hash)
	})
}

// Token gives a token.
func (tx *Tx) Token(id int64) (policy.Token, error) {
	return one(tx, reads(tokens), tokenFields, selectToken+" WHERE id = ?", id)
}

// Tokens lists a principal's tokens that are in a state at a time, or with "" all, newest first.
func (tx *Tx) Tokens(principal string, state api.TokenState, now time.Time, w Window) ([]policy.Token, error) {
	f := new(filter).
		and(state != api.TokenLive, "principal = ?", principal).
		and(state == api.TokenLive, "id IN (SELECT id FROM tokens WHERE principal = ? AND revoked_at = 0 AND expires_at > ?)", principal, micros(now)).
		and(state == api.TokenEnded, "(revoked_at <> 0 OR expires_at <= ?)", micros(now))
	return list(tx, reads(tokens), tokenFields, selectToken, f, "id", true, w)
}

// withMade takes a time and a token, and gives that token and the live ones that end with it.
// It passes by those that have ended, since whatever they made has ended with them.
// The time goes along with each maker, or PostgreSQL reads the whole index where one token has made most.
const withMade = `WITH RECURSIVE made (id, now) AS (SELECT id, CAST(? AS BIGINT) FROM tokens WHERE id = ? UNION
	SELECT t.id, m.now FROM made m CROSS JOIN tokens t WHERE t.maker = m.id AND t.expires_at > m.now AND t.revoked_at = 0) `

// Dependents gives the holder of each other live token that would be revoked with one, oldest first.
func (tx *Tx) Dependents(id int64, now time.Time) ([]string, error) {
	return all(tx, reads(tokens), value[string], withMade+`SELECT principal FROM tokens WHERE id IN (SELECT id FROM made) AND id <> ? ORDER BY id`, micros(now), id, id)
}

// RevokeToken revokes a token and all that were made with it, and gives their principals.
func (tx *Tx) RevokeToken(id int64, now time.Time) ([]string, error) {
	const unrevoked = ` WHERE id IN (SELECT id FROM made) AND revoked_at = 0`
	hashes, err := all(tx, reads(tokens), value[string], withMade+`SELECT hash FROM tokens`+unrevoked, micros(now), id)
	if err != nil {
		return nil, err
	}
	return all(tx, writes(tokens.hashed(hashes...), tokenWarnings), value[string],
		withMade+`UPDATE tokens SET revoked_at = ?, warn_at = 0`+unrevoked+` RETURNING principal`, micros(now), id, micros(now))
}

// TokensToWarnOf gives tokens whose sponsors are due a warning.
func (tx *Tx) TokensToWarnOf(now time.Time, limit int) ([]policy.Token, error) {
	return all(tx, reads(tokens, tokenWarnings), tokenFields, selectToken+" WHERE warn_at > 0 AND warn_at <= ? ORDER BY warn_at LIMIT ?", micros(now), limit)
}

// MarkWarned records that a token needs no further warning.
func (tx *Tx) MarkWarned(id int64) error {
	return tx.exec(writes(tokenWarnings), `UPDATE tokens SET warn_at = 0 WHERE id = ?`, id)
}

// Superseded reports whether a token's principal has a newer one that lasts longer.
// The sum has it go by expiry, and not through every newer token.
func (tx *Tx) Superseded(t policy.Token) (bool, error) {
	return one(tx, reads(tokens), value[bool], `SELECT EXISTS (SELECT 1 FROM tokens WHERE principal = ? AND id + 0 > ? AND revoked_at = 0 AND expires_at > ?)`,
		t.Principal, t.ID, micros(t.ExpiresAt))
}
