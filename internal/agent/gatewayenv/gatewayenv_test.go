package gatewayenv

import (
	"encoding/pem"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/commons/api"
)

func TestAddressesAreCompletedFromTheAPIs(t *testing.T) {
	who := Caller{Name: "ada", Token: "cmn_x"}
	for _, c := range []struct{ server, proxy, postgres, want string }{
		{"http://127.0.0.1:7420", "http://127.0.0.1:7421", "127.0.0.1:7422", "http://ada:cmn_x@127.0.0.1:7421 127.0.0.1:7420 127.0.0.1 7422 prefer "},
		{"http://localhost:7420", "http://:7421", ":7422", "http://ada:cmn_x@localhost:7421 localhost:7420 localhost 7422 prefer "},
		{"http://[::1]:7420", "http://:7421", ":7422", "http://ada:cmn_x@[::1]:7421 [::1]:7420 ::1 7422 prefer "},
		{"http://10.0.0.5:7420", "http://:7421", ":7422", "http://ada:cmn_x@10.0.0.5:7421 10.0.0.5:7420 10.0.0.5 7422 verify-full roots.pem"},
		{"https://commons.test:8443", "https://out.test", "db.test:5432", "https://ada:cmn_x@out.test:443 commons.test db.test 5432 verify-full roots.pem"},
	} {
		server, err := url.Parse(c.server)
		if err != nil {
			t.Fatal(err)
		}
		v := Variables{}
		if err := v.addProxy(c.proxy, server, who, "roots.pem"); err != nil {
			t.Fatal(err)
		}
		if err := v.addPostgres(api.Gateway{Postgres: c.postgres}, server, who, "roots.pem"); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join([]string{v["http_proxy"], v["NO_PROXY"], v["PGHOST"], v["PGPORT"], v["PGSSLMODE"], v["PGSSLROOTCERT"]}, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.server, got, c.want)
		}
	}
}

func TestACommandGetsOnlyTheWayToItsResources(t *testing.T) {
	all := api.Gateway{HTTP: "http://:1", Postgres: ":2", Routes: []api.Reach{
		{Resource: "a", Postgres: true}, {Resource: "b", Postgres: true}, {Resource: "mirror", Hosts: []string{"mirror.test"}},
	}}
	for resources, want := range map[string]string{"a": " :2 a", "a b": " :2 ", "b mirror": "http://:1 :2 b", "repo": "  "} {
		g, v := To(all, strings.Fields(resources)), Variables{}
		if g.Postgres != "" {
			if err := v.addPostgres(g, &url.URL{Host: "localhost"}, Caller{}, ""); err != nil {
				t.Fatal(err)
			}
		}
		if got := g.HTTP + " " + g.Postgres + " " + v["PGDATABASE"]; got != want {
			t.Errorf("%s: got %q, want %q", resources, got, want)
		}
	}
}

func TestNothingLeadsTheTokenElsewhere(t *testing.T) {
	got := Variables{"PGHOST": "gateway"}.Apply([]string{"PGHOST=db", "PGHOSTADDR=192.0.2.1", "PGSERVICE=prod", "HOME=/h"})
	if want := []string{"HOME=/h", "PGHOST=gateway"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	got = Without([]string{"https_proxy=http://ada:cmn_x@gateway:1", "PGPASSWORD=cmn_x", "PGPORT=2", "HOME=/h"})
	if want := []string{"HOME=/h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if own := []string{"https_proxy=http://office:3128", "PGPASSWORD=mine", "PGPORT=2"}; !slices.Equal(Without(own), own) {
		t.Errorf("a person's own variables became %q", Without(own))
	}
}

func TestTheBundleAddsToWhatIsTrusted(t *testing.T) {
	block := func(kind, content string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(content)}))
	}
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "some.pem")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	system, office, authority := block("CERTIFICATE", "system"), block("CERTIFICATE", "office"), block("CERTIFICATE", "gateway")
	defer func(usual []string) { systemRoots = usual }(systemRoots)
	systemRoots = []string{"/absent", write(system)}
	for _, name := range trustVariables {
		t.Setenv(name, "")
	}
	t.Setenv("NODE_EXTRA_CA_CERTS", write(block("PRIVATE KEY", "key")+office+system))
	t.Setenv("TMPDIR", t.TempDir())
	for _, cache := range []string{t.TempDir(), write("not a folder")} {
		t.Setenv("XDG_CACHE_HOME", cache)
		t.Setenv("HOME", cache)
		path, err := saveBundle(api.Certificate(authority))
		if err != nil {
			t.Fatal(err)
		}
		if saved, _ := os.ReadFile(path); string(saved) != system+office+authority {
			t.Errorf("the bundle is:\n%s", saved)
		}
	}
}
