package server

import (
	"context"
	"net/http"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/console"
	"example.org/commons/internal/surface/gateway/httpproxy"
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
	if token := httpproxy.Token(r); token != "" {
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
	who, admitted, err := s.engine.Peek(ctx, secret)
	switch {
	case !admitted:
		return stranger, err
	case who.Person:
		return httpio.Sender{Person: true}, nil
	default:
		return httpio.Sender{Family: who.Cohort}, nil
	}
}
