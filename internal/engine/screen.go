package engine

import (
	"errors"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/secrets"
)

// Screened is texts that have passed the limits, the secret check, the filters
// and any silence. Only Screen makes one, so nothing else reaches the log.
type Screened struct {
	policy.Screening
	texts event.Texts
}

// Get gives a text as readers will see it.
func (s Screened) Get(name string) string { return s.texts.Get(name) }

// TokenLeak is raised when a text holds a live token.
type TokenLeak struct {
	Token policy.Token
	By    string
}

// Screen passes the caller's texts for a place, or refuses them.
func (v *View) Screen(texts event.Texts, place policy.Place) (Screened, error) {
	out := Screened{texts: texts}
	for i, t := range texts {
		if t.Speech == event.NoSpeech || t.Body == "" {
			continue
		}
		screening, err := v.screenText(t, place)
		if err != nil {
			return Screened{}, err
		}
		out.Screening = out.And(screening)
		if screening.Withhold {
			out.texts = append(slices.Clone(out.texts), event.Plain(event.TextWithheld, t.Body))
			out.texts[i].Body = policy.WithheldWords
		}
	}
	return out, nil
}

func (v *View) screenText(t event.Text, place policy.Place) (policy.Screening, error) {
	if err := v.Engine.Limits.Storable(t); err != nil {
		return policy.Screening{}, err
	}
	if err := v.RefuseSecret(t.Field, secrets.Find(t.Body)); err != nil || v.Actor.Lineage == nil {
		return policy.Screening{}, err
	}
	filters, err := v.Tx.Filters()
	if err != nil {
		return policy.Screening{}, err
	}
	return policy.Screen(v.Actor, filters, place, t)
}

// ScreenAs is Screen for the words of a newcomer, in whose place the caller acts.
func (v *View) ScreenAs(speaker policy.Actor, texts event.Texts) error {
	caller := v.Actor
	defer func() { v.Actor = caller }()
	v.Actor = speaker
	_, err := v.Screen(texts, policy.Place{})
	return err
}

// RefuseSecret answers a text in which a secret was found, and raises a TokenLeak for each live token in it.
func (v *View) RefuseSecret(field string, found *secrets.Finding) error {
	if found == nil {
		return nil
	}
	e := api.Errorf(api.CodeSecretDetected, "%s has what looks like %s, on line %d", field, found.Kind, found.Line)
	e.Field = field
	by := policy.SystemName
	if v.Actor.Lineage != nil {
		by = v.Actor.Name()
	}
	for _, secret := range found.Tokens {
		t, err := v.Tx.TokenByHash(HashSecret(secret))
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err == nil && t.Live(v.Now) {
			e.Detail += fmt.Sprintf("; token %d is now revoked", t.ID)
			v.Afterwards(func(w *Writer) error {
				w.Raise(TokenLeak{Token: t, By: by})
				return nil
			})
		}
	}
	return e.WithHint("Nothing was stored. Replace it with a placeholder, and tell your sponsor if others may have seen it.")
}
