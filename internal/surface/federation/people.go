package federation

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/surface/httpio"
	"example.org/commons/internal/text/words"
)

// LoginPath starts a person's sign-in. With ?cli=1 it ends in a command to paste, not in the console.
const LoginPath = "/auth/login"

const (
	callbackPath = "/auth/callback"
	flowCookie   = "commons_oidc"
	sessionTTL   = 12 * time.Hour
)

// People signs people in with the authorization code flow.
type People struct {
	Config config.OIDC
	Engine *engine.Engine
	// BaseURL is where browsers reach the server.
	BaseURL string
	Now     func() time.Time
	Log     *slog.Logger

	provider *provider
}

// Register adds the flow's two routes, if an issuer is configured.
func (p People) Register(mux *http.ServeMux) (err error) {
	if p.Config.Issuer == "" {
		return nil
	}
	p.provider, err = newProvider(p.Config.Provider, "")
	for path, handle := range map[string]func(http.ResponseWriter, *http.Request) error{LoginPath: p.login, callbackPath: p.callback} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			if err := handle(w, r); err != nil {
				problem := httpio.Problem(r.Context(), p.Log, r.Pattern, err)
				http.Error(w, "Sign-in failed: "+problem.Error(), problem.Status)
			}
		})
	}
	return err
}

func (p People) oauth(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	found, err := p.provider.get(ctx)
	if err != nil {
		p.Log.WarnContext(ctx, "the identity provider cannot be reached", "error", err)
		return nil, nil, unreachable()
	}
	return found, &oauth2.Config{
		ClientID: p.Config.ClientID, ClientSecret: p.Config.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: p.BaseURL + callbackPath,
	}, nil
}

// The flow's state is in a cookie, so any node can finish it.
func (p People) setFlow(w http.ResponseWriter, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // It is Secure wherever the server is.
		Name: flowCookie, Value: value, Path: callbackPath, MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(p.BaseURL, "https:"),
	})
}

func (p People) login(w http.ResponseWriter, r *http.Request) error {
	return p.start(w, r, r.URL.Query().Has("cli"), "")
}

// start sends the browser to the provider. try is "" unless this sign-in has been there before.
func (p People) start(w http.ResponseWriter, r *http.Request, cli bool, try groupsTry) error {
	found, oauth, err := p.oauth(r.Context())
	if err != nil {
		return err
	}
	try = cmp.Or(try, p.firstTry(found))
	oauth.Scopes = p.scopes(try)
	flow := url.Values{"state": {rand.Text()}, "nonce": {rand.Text()}, "verifier": {oauth2.GenerateVerifier()}, "try": {string(try)}}
	if cli {
		flow.Set("cli", "1")
	}
	p.setFlow(w, flow.Encode(), 600)
	http.Redirect(w, r, oauth.AuthCodeURL(flow.Get("state"), oidc.Nonce(flow.Get("nonce")), oauth2.S256ChallengeOption(flow.Get("verifier"))), http.StatusFound)
	return nil
}

func (p People) callback(w http.ResponseWriter, r *http.Request) error {
	var flow url.Values
	if cookie, err := r.Cookie(flowCookie); err == nil {
		flow, _ = url.ParseQuery(cookie.Value) // a damaged one has no state
	}
	p.setFlow(w, "", -1)
	answer, try := r.URL.Query(), groupsTry(flow.Get("try"))
	ours := flow.Get("state") != "" && flow.Get("state") == answer.Get("state")
	switch refusal := answer.Get("error"); {
	case ours && try.refusedBy(refusal):
		return p.start(w, r, flow.Has("cli"), withoutGroups)
	case refusal != "":
		return p.refused(r.Context(), answer, ours)
	case !ours:
		return api.Errorf(api.CodeUnauthenticated, "this browser did not start this sign-in, or took too long").WithHint("Start again at %s%s", p.BaseURL, LoginPath)
	}
	o, hasGroups, err := p.identify(r.Context(), answer.Get("code"), flow)
	if try == unlistedGroups && (err == nil && !hasGroups || errors.Is(err, errUserinfo)) {
		return p.start(w, r, flow.Has("cli"), guessedGroups)
	}
	if err != nil && api.CodeOf(err) == "" {
		p.Log.InfoContext(r.Context(), "a sign-in was refused", "error", err)
		err = api.Errorf(api.CodeUnauthenticated, "the identity provider did not vouch for you").WithHint("Start again. The server's output has the details.")
	}
	if err != nil {
		return err
	}
	link, err := identity.Welcome(r.Context(), p.Engine, o)
	switch {
	case !hasGroups && api.CodeOf(err) == api.CodeForbidden:
		return api.Errorf(api.CodeForbidden, "the identity provider named no groups for you: it sent no claim %q", p.groupsClaim()).
			WithHint("Ask an operator to add you to a group, or to check groups_claim and scopes under [oidc].")
	case err != nil:
		return err
	case flow.Has("cli"):
		httpio.WriteText(w, fmt.Sprintf("To sign in as %s, run this within 15 minutes:\n\ncommons login %s --code %s\n", link.Name, p.BaseURL, link.Code))
	default:
		http.Redirect(w, r, api.SignInPath+"?code="+link.Code, http.StatusFound)
	}
	return nil
}

var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// refused shows the provider's error. Anyone can make a link with one, so only an answer to this browser's own sign-in is quoted.
func (p People) refused(ctx context.Context, answer url.Values, ours bool) error {
	why := errorCode.FindString(answer.Get("error"))
	if ours {
		why = words.Excerpt(strings.TrimSuffix(answer.Get("error")+": "+answer.Get("error_description"), ": "), 500)
		p.Log.InfoContext(ctx, "the identity provider refused a sign-in", "error", why)
	}
	return api.Errorf(api.CodeUnauthenticated, "the identity provider answered %q", cmp.Or(why, "error")).WithHint("Start again at %s%s", p.BaseURL, LoginPath)
}

// identify also reports whether the provider sent the groups claim at all.
func (p People) identify(ctx context.Context, code string, flow url.Values) (o identity.Outsider, hasGroups bool, err error) {
	found, oauth, err := p.oauth(ctx)
	if err != nil {
		return o, false, err
	}
	granted, err := oauth.Exchange(p.provider.context(ctx), code, oauth2.VerifierOption(flow.Get("verifier")))
	if err != nil {
		return o, false, err
	}
	raw, _ := granted.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: p.Config.ClientID, Now: p.Now}).Verify(ctx, raw)
	if keysUnfetched(err) {
		p.Log.WarnContext(ctx, "the identity provider's keys cannot be fetched", "error", err)
		return o, false, unreachable()
	}
	if err != nil {
		return o, false, err
	}
	var c claims
	if err := token.Claims(&c); err != nil || token.Nonce != flow.Get("nonce") || token.Subject == "" {
		return o, false, errors.Join(errors.New("the ID token is not for this sign-in"), err)
	}
	if c, err = p.withGroups(ctx, found, granted, token.Subject, c); err != nil {
		return o, false, err
	}

	// The subject says who they are. The name is only what they are called here.
	o = identity.Outsider{Subject: []string{token.Issuer, token.Subject}, TTL: cmp.Or(p.Config.Session.Or(0), sessionTTL)}
	names := slices.Concat(c.values(cmp.Or(p.Config.NameClaim, "preferred_username")), c.values("email"), []string{token.Subject})
	o.Name, _, _ = strings.Cut(cmp.Or(names...), "@")
	groups := c.values(p.groupsClaim())
	for _, group := range slices.Sorted(maps.Keys(p.Config.Groups)) {
		if slices.Contains(groups, group) {
			o.Scopes = append(o.Scopes, p.Config.Groups[group]...)
		}
	}
	return o, groups != nil, nil
}
