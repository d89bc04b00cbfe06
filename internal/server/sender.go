package server

import (
	"context"
	"errors"
	"net/http"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/surface/console"
	"example.org/commons/internal/surface/httpio"
)

// senders tells whose share of connections and memory a request takes. Unlike an
// operation, it puts no denial on record and counts as no sign of life.
type senders struct {
	engine *engine.Engine
	pages  console.Options
}

// token looks wherever some surface takes one.
func (s senders) token(r *http.Request) string {
	if token := httpio.Token(r); token != "" {
		return token
	}
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	return s.pages.Session(r)
}

func (s senders) ofRequest(ctx context.Context, r *http.Request) (httpio.Sender, error) {
	return s.ofToken(ctx, s.token(r))
}

func (s senders) ofToken(ctx context.Context, secret string) (stranger httpio.Sender, err error) {
	if secret == "" {
		return stranger, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	return engine.Look(ctx, s.engine, func(v *engine.View) (httpio.Sender, error) {
		token, err := v.Tx.TokenByHash(engine.HashSecret(secret))
		if errors.Is(err, store.ErrNotFound) {
			return stranger, nil
		}
		if err != nil {
			return stranger, err
		}
		lineage, err := v.Tx.Lineage(token.Principal)
		if err != nil {
			return stranger, err
		}
		a := policy.Actor{Lineage: lineage, Token: token, Now: v.Now}
		if admitted := a.Admit() == nil; !admitted {
			return stranger, nil
		}
		if a.Human() {
			return httpio.Sender{Person: true}, nil
		}
		return httpio.Sender{Family: a.Self().Family}, nil
	})
}
