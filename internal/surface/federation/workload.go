package federation

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/ops/identity"
)

const workloadTTL = time.Hour

type rule struct {
	config.Workload
	provider *provider
	patterns map[string]*regexp.Regexp
}

// Workloads gives the check of jobs' tokens against rules, the first of which to match applies. It is nil with no rules.
func Workloads(configured []config.Workload, now func() time.Time, log *slog.Logger) (identity.Verifier, error) {
	var rules []rule
	for _, w := range configured {
		p, err := newProvider(w.Provider, w.JWKSURL)
		if err != nil {
			return nil, err
		}
		if w.TokenFile != "" {
			p.client.Transport = bearer{file: w.TokenFile, next: p.client.Transport}
		}
		r := rule{w, p, map[string]*regexp.Regexp{}}
		for claim, pattern := range w.Claims {
			r.patterns[claim] = regexp.MustCompile(`\A` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `\z`)
		}
		rules = append(rules, r)
	}
	if rules == nil {
		return nil, nil
	}
	return func(ctx context.Context, idToken string) (identity.Outsider, error) {
		idToken = strings.TrimSpace(idToken)
		refusal := refuse("no rule trusts the token's issuer, or it is not a JWT")
		for _, r := range rules {
			if r.Issuer != claimedIssuer(idToken) {
				continue
			}
			o, why, err := r.admit(ctx, idToken, now)
			if why == nil {
				return o, nil
			}
			if refusal = why; why.Code == api.CodeUnavailable {
				log.WarnContext(ctx, "cannot fetch an issuer's keys; if it wants a token for them, set the rule's token_file", "rule", r.Name, "error", err)
				break // a later rule must not take its place
			}
			log.InfoContext(ctx, "a workload's token was refused", "rule", r.Name, "why", why.Detail, "error", err)
		}
		return identity.Outsider{}, refusal
	}, nil
}

func refuse(why string) *api.Error {
	return api.Errorf(api.CodeUnauthenticated, "%s", why).WithHint("Get a fresh token for the audience that the operators' rule names. The server's output has the details.")
}

// claimedIssuer only picks the rules to try. Each checks the issuer again, with the signature.
func claimedIssuer(idToken string) string {
	_, rest, _ := strings.Cut(idToken, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	payload, err := base64.RawURLEncoding.DecodeString(encoded)
	var c struct {
		Issuer string `json:"iss"`
	}
	if err != nil || json.Unmarshal(payload, &c) != nil {
		return ""
	}
	return c.Issuer
}

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// admit gives a refusal for the caller, and the cause for the server's log.
func (r rule) admit(ctx context.Context, idToken string, now func() time.Time) (o identity.Outsider, refusal *api.Error, cause error) {
	p, err := r.provider.get(ctx)
	if err != nil {
		return o, unreachable(), err
	}
	token, err := p.Verifier(&oidc.Config{ClientID: r.Audience, Now: now}).Verify(ctx, idToken)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return o, refuse("the token has expired"), err
	}
	if keysUnfetched(err) {
		return o, unreachable(), err
	}
	var c claims
	if err == nil {
		err = token.Claims(&c)
	}
	if err != nil {
		return o, refuse("the token's signature, key or audience is not one that a rule trusts"), err
	}
	for claim, pattern := range r.patterns {
		if !slices.ContainsFunc(c.values(claim), pattern.MatchString) {
			return o, refuse("no rule accepts the token's claim " + claim), nil
		}
	}
	// The values are kept apart, so that a-b and c is someone other than a and b-c.
	subject := []string{r.Issuer}
	name := placeholder.ReplaceAllStringFunc(r.Principal, func(match string) string {
		values := c.values(strings.Trim(match, "{}"))
		if len(values) != 1 || values[0] == "" {
			refusal = refuse("the token lacks the claim " + match + ", which names its agent")
			return ""
		}
		subject = append(subject, values[0])
		return values[0]
	})
	return identity.Outsider{
		Rule: r.Name, Subject: subject, Name: name, Sponsor: r.Sponsor, Space: r.Space, Each: r.Families == api.FamiliesEach,
		Scopes: r.Scopes, TTL: cmp.Or(r.TTL.Or(0), workloadTTL),
	}, refusal, nil
}
