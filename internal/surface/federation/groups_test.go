package federation_test

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

type object = map[string]any

// manner is how a provider treats groups.
type manner struct {
	refusal         string // its error for the scope groups
	denial          string // its error for any sign-in
	keysDown        bool
	token, userinfo object
	withScope       object // in the ID token, if the scope groups was asked for
}

// playedProvider plays the providers that cannot be installed.
type playedProvider struct {
	*httptest.Server
	mu sync.Mutex
	manner
	asked []string // the scopes of each visit
	visit url.Values
}

func playProvider(t *testing.T, listed ...string) *playedProvider {
	p, key := &playedProvider{}, newKeys().PrivateKey
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil))
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		var reply any
		switch r.URL.Path {
		case "/auth":
			p.visit = r.URL.Query()
			p.asked = append(p.asked, p.visit.Get("scope"))
			back, refusal := url.Values{"state": p.visit["state"], "code": {"c"}}, p.denial
			if strings.Contains(p.visit.Get("scope"), "groups") {
				refusal = cmp.Or(refusal, p.refusal)
			}
			if refusal != "" {
				back = url.Values{"state": p.visit["state"], "error": {refusal}, "error_description": {"Not <b>you</b>"}}
			}
			http.Redirect(w, r, p.visit.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
			return
		case "/token":
			claims := object{"iss": p.URL, "aud": "commons", "sub": "ada", "exp": time.Now().Add(time.Hour).Unix(), "nonce": p.visit.Get("nonce")}
			if maps.Copy(claims, p.token); strings.Contains(p.visit.Get("scope"), "groups") {
				maps.Copy(claims, p.withScope)
			}
			reply = object{"access_token": "a", "token_type": "Bearer", "id_token": must(must(signer.Sign(must(json.Marshal(claims)))).CompactSerialize())}
		case "/userinfo":
			info := object{"sub": "ada"}
			maps.Copy(info, p.userinfo)
			reply = info
		case "/keys":
			if p.keysDown {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			reply = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}}
		default:
			reply = object{
				"issuer": p.URL, "authorization_endpoint": p.URL + "/auth", "token_endpoint": p.URL + "/token",
				"userinfo_endpoint": p.URL + "/userinfo", "jwks_uri": p.URL + "/keys", "scopes_supported": listed,
			}
		}
		w.Header().Set("Content-Type", "application/json")
		must(0, json.NewEncoder(w).Encode(reply))
	}))
	t.Cleanup(p.Close)
	return p
}

func trusting(t *testing.T, issuer string, scopes ...string) *st.Server {
	return st.Start(t, st.Options{Configure: func(c *config.Config) {
		c.OIDC = config.OIDC{
			Provider: config.Provider{Issuer: issuer}, ClientID: "commons", ClientSecret: "secret", Scopes: scopes,
			Groups: map[string][]string{"dev": {"spawn"}},
		}
	}})
}

func newBrowser() *http.Client { return &http.Client{Jar: must(cookiejar.New(nil))} }

func pageAt(t *testing.T, browser *http.Client, url string) string {
	t.Helper()
	reply, err := browser.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	return string(must(io.ReadAll(reply.Body)))
}

func TestGroupsAreFoundWhereverAProviderKeepsThem(t *testing.T) {
	t.Parallel()
	const in, plain, more = "To sign in as ada", "openid profile email", "openid profile email groups"
	dev := object{"groups": []string{"dev"}}
	lists, listsNot := playProvider(t, "openid", "groups"), playProvider(t, "openid", "profile", "email")
	listed, unlisted, set := trusting(t, lists.URL), trusting(t, listsNot.URL), trusting(t, listsNot.URL, "groups")
	for _, c := range []struct {
		name   string
		server *st.Server
		manner
		page    string
		asked   []string
		granted bool // whether ada has her scope afterwards
	}{
		{"it lists the scope", listed, manner{withScope: dev}, in, []string{more}, true},
		{"it lists the scope, but not for this client", listed, manner{refusal: "invalid_scope", token: dev}, in, []string{more, plain}, true},
		{"it has no such scope", unlisted, manner{refusal: "invalid_scope", token: dev}, in, []string{plain}, true},
		{"it needs the scope, and does not list it", unlisted, manner{withScope: dev}, in, []string{plain, more}, true},
		{"they are only in userinfo", unlisted, manner{userinfo: dev}, in, []string{plain}, true},
		{"it needs the scope, and userinfo is broken", unlisted, manner{withScope: dev, userinfo: object{"sub": 1}}, in, []string{plain, more}, true},
		{"userinfo is broken", listed, manner{userinfo: object{"sub": 1}}, "did not vouch", []string{more}, true},
		{"userinfo is another's", unlisted, manner{userinfo: object{"sub": "bob", "groups": "dev"}}, "did not vouch", []string{plain}, true},
		{"Entra's overage", unlisted, manner{token: object{"_claim_names": object{"groups": "src1"}, "_claim_sources": object{"src1": object{"endpoint": listsNot.URL}}}}, "more than 200", []string{plain}, true},
		{"Entra's short overage", unlisted, manner{token: object{"hasgroups": true}}, "more than 200", []string{plain}, true},
		{"it says no", unlisted, manner{denial: "access_denied"}, `answered "access_denied: Not <b>you</b>"`, []string{plain}, true},
		{"the token's own list is empty", unlisted, manner{token: object{"groups": []string{}}, userinfo: dev}, "in no group", []string{plain}, false},
		{"there are none", unlisted, manner{refusal: "invalid_client"}, `no claim "groups"`, []string{plain, more, plain}, false},
		{"it refuses every scope", listed, manner{denial: "invalid_scope"}, "invalid_scope", []string{more, plain}, true},
		{"the scopes are set", set, manner{withScope: dev}, in, []string{"openid groups"}, true},
		{"the scopes are set wrongly", set, manner{refusal: "invalid_scope"}, "invalid_scope", []string{"openid groups"}, true},
	} {
		p := listsNot
		if c.server == listed {
			p = lists
		}
		p.mu.Lock()
		p.manner, p.asked = c.manner, nil
		p.mu.Unlock()
		page := pageAt(t, newBrowser(), c.server.URL+"/auth/login?cli=1")
		granted := len(st.Call(t, c.server.Operator, api.GetPrincipal, api.ByName{Name: "ada"}).Grants) > 0
		if !strings.Contains(page, c.page) || !slices.Equal(p.asked, c.asked) || granted != c.granted {
			t.Errorf("%s: asked for %q, left her scope: %t, and showed %s", c.name, p.asked, granted, page)
		}
	}

	forged := listed.Send("", "GET", "/auth/callback?error=server_error&error_description=Call+us", "")
	if page := string(forged.Body); !strings.Contains(page, "server_error") || strings.Contains(page, "Call us") || !strings.HasPrefix(forged.Header.Get("Content-Type"), "text/plain") {
		t.Errorf("a link that no sign-in led to shows %s", page)
	}
}

func TestASignInSaysThatTheKeysCouldNotBeFetched(t *testing.T) {
	t.Parallel()
	p := playProvider(t)
	p.mu.Lock()
	p.keysDown = true
	p.mu.Unlock()
	if page := pageAt(t, newBrowser(), trusting(t, p.URL).URL+"/auth/login"); !strings.Contains(page, "cannot reach the identity provider") {
		t.Errorf("it shows %s", page)
	}
}
