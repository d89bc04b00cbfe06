// Package federation checks what OpenID Connect providers say of workloads and
// people, against the operators' rules. It contacts only the issuers in those
// rules, and leaves it to the identity feature what an outsider then becomes.
package federation

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"example.org/commons/api"
	"example.org/commons/internal/config"
)

// provider is found at its first use, so that one that is down cannot keep the server from starting.
type provider struct {
	issuer, jwksURL string
	client          *http.Client

	mu    sync.Mutex
	found *oidc.Provider
}

func newProvider(p config.Provider, jwksURL string) (*provider, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if p.CAFile != "" {
		pem, err := os.ReadFile(p.CAFile)
		roots := x509.NewCertPool()
		if err != nil || !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("the ca_file for %s is not a readable PEM file of certificates", p.Issuer)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &provider{issuer: p.Issuer, jwksURL: jwksURL, client: &http.Client{Transport: transport, Timeout: 10 * time.Second}}, nil
}

func (p *provider) context(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, p.client)
}

func (p *provider) get(ctx context.Context) (_ *oidc.Provider, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.found != nil:
	case p.jwksURL != "":
		known := oidc.ProviderConfig{IssuerURL: p.issuer, JWKSURL: p.jwksURL, Algorithms: []string{oidc.RS256, oidc.ES256, oidc.ES384, oidc.PS256, oidc.EdDSA}}
		p.found = known.NewProvider(p.context(ctx))
	default:
		p.found, err = oidc.NewProvider(p.context(ctx), p.issuer)
	}
	return p.found, err
}

// keysUnfetched reports whether a token could not be checked at all. The library gives that only as text.
func keysUnfetched(err error) bool {
	return err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys")
}

func unreachable() *api.Error {
	e := api.Errorf(api.CodeUnavailable, "the server cannot reach the identity provider")
	e.RetryAfter = api.Duration(5 * time.Second)
	return e.WithHint("Try again shortly. The server's output says why.")
}

// claims are a verified token's.
type claims map[string]json.RawMessage

// values gives a claim as text, or each item of a list. a/b is the claim b within the object a.
func (c claims) values(name string) []string {
	raw, ok := c[name]
	if outer, inner, nested := strings.Cut(name, "/"); !ok && nested {
		var within claims
		if json.Unmarshal(c[outer], &within) != nil {
			return nil
		}
		return within.values(inner)
	}
	var one string
	var list []string
	switch {
	case !ok || string(raw) == "null":
		return nil
	case json.Unmarshal(raw, &one) == nil:
		return []string{one}
	case json.Unmarshal(raw, &list) == nil:
		return list
	case raw[0] == '{' || raw[0] == '[':
		return nil
	default:
		return []string{string(raw)} // a number, true or false
	}
}
