package federation_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

// TestARealCluster, in internal/text/intake, does this with Kubernetes itself.
func TestKeysThatNeedAToken(t *testing.T) {
	keys, tokenFile := newKeys(), filepath.Join(t.TempDir(), "token")
	var leaked atomic.Bool
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch token := r.Header.Get("Authorization"); {
		case r.URL.Path == "/elsewhere":
			leaked.Store(token != "")
			http.NotFound(w, r)
		case token == "Bearer moved":
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		case token != "Bearer fresh":
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		case r.URL.Path == "/keys":
			_, _ = w.Write(must(keys.JWKS()))
		default:
			_, _ = fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
		}
	}))
	defer cluster.Close()
	s := st.Start(t, st.Options{Configure: func(c *config.Config) {
		c.Workloads = []config.Workload{{
			Name: "pods", Provider: config.Provider{Issuer: cluster.URL}, TokenFile: tokenFile, Audience: "commons",
			Claims: map[string]string{"sub": "pod"}, Principal: "{sub}", Sponsor: "operator", Scopes: []string{"post:general"},
		}}
	}})
	claims := jwt.MapClaims{"iss": cluster.URL, "aud": "commons", "sub": "pod", "exp": time.Now().Add(time.Hour).Unix()}
	known, unknown := must(keys.SignJWT(claims)), must(newKeys().SignJWT(claims))
	for i, c := range []struct {
		ours, theirs string
		want         api.Code
	}{
		{"stale", known, api.CodeUnavailable},
		{"fresh\n", known, ""},
		{"stale", unknown, api.CodeUnavailable},
		{"moved", unknown, api.CodeUnavailable},
		{"stale", known, ""},
	} {
		must(0, os.WriteFile(tokenFile, []byte(c.ours), 0o600))
		_, err := client.Call(t.Context(), s.Client(""), api.Exchange, api.ExchangeRequest{IDToken: c.theirs})
		if api.CodeOf(err) != c.want {
			t.Errorf("step %d: got %v, want %q", i, err, c.want)
		}
	}
	if leaked.Load() {
		t.Error("the token followed a redirect")
	}
}
