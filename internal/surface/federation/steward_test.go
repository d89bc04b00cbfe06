package federation_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

func TestAGroupsStewardGetsTheConsoleOfItsSpace(t *testing.T) {
	provider, _ := startProvider(t)
	s := st.Start(t, st.Options{Configure: func(c *config.Config) {
		c.OIDC = config.OIDC{
			Provider: config.Provider{Issuer: provider.Issuer()}, ClientID: provider.ClientID, ClientSecret: provider.ClientSecret,
			Groups: map[string][]string{"leads": {"steward:eval-*"}},
		}
	}})
	for _, space := range []string{"eval-1", "other"} {
		st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: space})
	}
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	browse := func(method, path string, form url.Values) string {
		r := must(http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(form.Encode())))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		reply := must(browser.Do(r)) //nolint:bodyclose // It is, below.
		defer reply.Body.Close()
		return string(must(io.ReadAll(reply.Body)))
	}
	provider.QueueUser(&mockoidc.MockUser{Subject: "1", PreferredUsername: "ada", Groups: []string{"leads"}})
	code := regexp.MustCompile(`cml_\w+`).FindString(browse(http.MethodGet, "/auth/login", nil))
	browse(http.MethodPost, api.SignInPath, url.Values{"code": {code}})

	if log := browse(http.MethodGet, "/log", nil); !strings.Contains(log, "board:eval-1.general") || !strings.Contains(log, ">Freeze eval-1<") || strings.Contains(log, "board:other") {
		t.Errorf("the log's page is %s", log)
	}
	if page := browse(http.MethodPost, "/", url.Values{"_do": {"start-freeze"}, "space": {"eval-1"}, "reason": {"r"}}); !strings.Contains(page, ">Unfreeze eval-1<") {
		t.Errorf("after the freeze, the page is %s", page)
	}
}
