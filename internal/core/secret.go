package core

import (
	"cmp"
	"errors"
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/secrets"
)

// refuseSecret answers a text in which a secret was found, and has any live token in it revoked.
func (v *view) refuseSecret(field string, found *secrets.Finding) error {
	if found == nil {
		return nil
	}
	e := api.Errorf(api.CodeSecretDetected, "%s has what looks like %s, on line %d", field, found.Kind, found.Line)
	e.Field = field
	for _, secret := range found.Tokens {
		t, err := v.tx.TokenByHash(hashToken(secret))
		if errors.Is(err, store.ErrNotFound) || err == nil && (!t.RevokedAt.IsZero() || !v.now.Before(t.ExpiresAt)) {
			continue
		}
		if err != nil {
			return err
		}
		e.Detail += fmt.Sprintf("; token %d is now revoked", t.ID)
		by := v.actor.Name()
		v.regardless = append(v.regardless, func(w *writer) error { return w.revokeLeaked(t, by) })
	}
	return e.WithHint("Nothing was stored. Replace it with a placeholder, and tell your sponsor if others may have seen it.")
}

func (w *writer) revokeLeaked(t policy.Token, by string) error {
	id, err := w.revoke(t)
	holder, holderErr := w.tx.Lineage(t.Principal)
	if err := cmp.Or(err, holderErr); err != nil || id == 0 {
		return err
	}
	return w.tell([]string{holder.Sponsor()}, entry{action: "token.leak", target: target("token", t.ID), texts: []text{
		notice("%s tried to post token %d of %s, so it was revoked. Issue another with: commons token issue %[3]s", by, t.ID, t.Principal),
	}})
}
