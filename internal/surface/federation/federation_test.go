package federation_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
	"github.com/oauth2-proxy/mockoidc"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newKeys() *mockoidc.Keypair {
	return must(mockoidc.NewKeypair(must(rsa.GenerateKey(rand.Reader, 2048))))
}

// startProvider gives a provider, and a way to change its keys while it runs.
func startProvider(t *testing.T) (*mockoidc.MockOIDC, func()) {
	m := must(mockoidc.NewServer(nil))
	var mu sync.Mutex
	must(0, m.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			next.ServeHTTP(w, r)
		})
	}))
	must(0, m.Start(must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), nil))
	t.Cleanup(func() { _ = m.Shutdown() })
	return m, func() {
		mu.Lock()
		defer mu.Unlock()
		m.Keypair = newKeys()
	}
}

func TestAWorkloadExchangesItsToken(t *testing.T) {
	provider, rotate := startProvider(t)
	clock := clockwork.NewFakeClock()
	s := st.Start(t, st.Options{Clock: clock, Configure: func(c *config.Config) {
		c.Workloads = []config.Workload{{
			Name: "pods", Provider: config.Provider{Issuer: provider.Issuer()}, Audience: "commons", Sponsor: "operator", Scopes: []string{"post:general"},
			Claims: map[string]string{"kubernetes.io/namespace": "agents-*"}, Principal: "{kubernetes.io/namespace}-{kubernetes.io/serviceaccount/name}",
		}}
	}})
	job := func(namespace, account string, change jwt.MapClaims) jwt.MapClaims {
		c := jwt.MapClaims{
			"iss": provider.Issuer(), "aud": []string{"commons"}, "sub": rand.Text(), "exp": clock.Now().Add(time.Minute).Unix(),
			"kubernetes.io": jwt.MapClaims{"namespace": namespace, "serviceaccount": jwt.MapClaims{"name": account}},
		}
		maps.Copy(c, change)
		return c
	}
	sign := func(c jwt.MapClaims) string { return must(provider.Keypair.SignJWT(c)) }
	exchange := func(token string) (api.Spawned, error) {
		return client.Call(t.Context(), s.Client(""), api.Exchange, api.ExchangeRequest{IDToken: token + "\n"})
	}

	first := must(exchange(sign(job("agents-a", "b-c", nil))))
	if got := fmt.Sprintln(first.Name, first.Family, first.Sponsor, first.Scopes, first.ExpiresAt.Sub(first.CreatedAt)); got != "agents-a-b-c oidc:pods operator [post:general] 1h0m0s\n" {
		t.Error(got)
	}
	st.Call(t, s.Client(first.Token), api.CreatePost, api.PostRequest{Board: "general", Body: "hello"})
	if other := must(exchange(sign(job("agents-a-b", "c", nil)))); other.ID == first.ID {
		t.Error("another job, whose name is spelled the same, became the first")
	}

	good := job("agents-a", "b-c", nil)
	encode := base64.RawURLEncoding.EncodeToString
	for name, token := range map[string]string{
		"audience":     sign(job("agents-a", "b-c", jwt.MapClaims{"aud": "another"})),
		"expiry":       sign(job("agents-a", "b-c", jwt.MapClaims{"exp": clock.Now().Add(-time.Second).Unix()})),
		"issuer":       sign(job("agents-a", "b-c", jwt.MapClaims{"iss": provider.Issuer() + "/other"})),
		"claim":        sign(job("default", "b-c", nil)),
		"no name":      sign(job("agents-a", "", nil)),
		"unknown key":  must(newKeys().SignJWT(good)),
		"alg none":     encode([]byte(`{"alg":"none"}`)) + "." + encode(must(json.Marshal(good))) + ".",
		"shared key":   must(jwt.NewWithClaims(jwt.SigningMethodHS256, good).SignedString([]byte("0123456789abcdef0123456789abcdef"))),
		"not a token ": "hello",
	} {
		if _, err := exchange(token); api.CodeOf(err) != api.CodeUnauthenticated {
			t.Errorf("%s: %v", name, err)
		}
	}

	rotate()
	if restarted := must(exchange(sign(good))); restarted.ID != first.ID {
		t.Errorf("a restarted job became %s", restarted.Name)
	}
	st.Call(t, s.Operator, api.SuspendFamily, api.FamilyRequest{Family: "oidc:pods", Reason: "incident"})
	for _, c := range []jwt.MapClaims{good, job("agents-a", "new", nil)} {
		if _, err := exchange(sign(c)); api.CodeOf(err) != api.CodeSuspended {
			t.Errorf("in a suspended family: %v", err)
		}
	}
}

func TestPeopleSignInWithTheirGroups(t *testing.T) {
	provider, _ := startProvider(t)
	s := st.Start(t, st.Options{Configure: func(c *config.Config) {
		c.OIDC = config.OIDC{
			Provider: config.Provider{Issuer: provider.Issuer()}, ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
			Groups: map[string][]string{"sre": {"admin"}, "dev": {"post:general", "spawn"}},
		}
	}})
	browse := func(path string) (int, string) {
		browser := &http.Client{Jar: must(cookiejar.New(nil))}
		reply := must(browser.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.Operator.URL()+path, nil)))) //nolint:bodyclose // It is, below.
		defer reply.Body.Close()
		return reply.StatusCode, string(must(io.ReadAll(reply.Body)))
	}
	signIn := func(subject, name string, groups ...string) (api.Spawned, string) {
		provider.QueueUser(&mockoidc.MockUser{Subject: subject, PreferredUsername: name, Groups: groups})
		status, page := browse("/auth/login?cli=1")
		if status != http.StatusOK {
			return api.Spawned{}, page
		}
		in := api.SignInRequest{Code: regexp.MustCompile(`cml_\w+`).FindString(page)}
		me := st.Call(t, s.Client(""), api.SignIn, in)
		if _, err := client.Call(t.Context(), s.Client(""), api.SignIn, in); api.CodeOf(err) != api.CodeUnauthenticated {
			t.Errorf("a code worked twice: %v", err)
		}
		return me, fmt.Sprintln(me.Name, me.Kind, me.Scopes)
	}
	expect := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	session, got := signIn("1", "Ada@example.org", "sre", "other")
	expect(got, "ada human [admin]")
	_, got = signIn("1", "renamed", "dev")
	expect(got, "ada human [post:general spawn]")
	_, got = signIn("2", "operator", "dev")
	expect(got, "operator-")
	_, got = signIn("3", "stranger", "other")
	expect(got, "no group")
	_, got = signIn("1", "ada")
	expect(got, "no group")
	expect(fmt.Sprint(st.Call(t, s.Client(session.Token), api.Whoami, api.None{}).Scopes), "[]")

	_, got = browse("/auth/callback?code=stolen&state=")
	expect(got, "did not start")
}
