package server

import (
	"cmp"
	"context"
	"os"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/console"
	"example.org/commons/internal/surface/federation"
)

func (s *Server) consoleOptions(cfg config.Config, opts Options) console.Options {
	pages := console.Options{
		Logger: opts.Logger, Clock: opts.Clock, Demo: opts.Demo, RequestBytes: int64(cfg.Limits.RequestBytes.N),
		HTTPS: strings.HasPrefix(cmp.Or(cfg.PublicURL.URL, s.URL), "https:"),
	}
	if cfg.OIDC.Issuer != "" {
		pages.LoginURL = federation.LoginPath
	}
	return pages
}

// FirstSignIn makes a one-time code for the operator whose token is in TokenFile.
func (s *Server) FirstSignIn(ctx context.Context) (api.SignInLink, error) {
	token, err := os.ReadFile(s.TokenFile)
	if err != nil {
		return api.SignInLink{}, err
	}
	return engine.Do(ctx, s.node.ops.Engine, engine.Call{Token: string(token)}, api.CreateSignInLink, api.SignInLinkRequest{})
}
