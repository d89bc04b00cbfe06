package server

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/surface/httpapi"
	"example.org/commons/internal/surface/httpio"
)

// guard is the server's one check of Host and Origin. It keeps a web page from
// using a visitor's browser to reach Commons, directly or by DNS rebinding.
type guard struct {
	anyHost bool
	hosts   []string
	origins *http.CrossOriginProtection
}

func newGuard(cfg config.Config, listening net.Addr) (*guard, error) {
	g := &guard{origins: http.NewCrossOriginProtection()}
	for _, h := range cfg.AllowedHosts {
		g.hosts = append(g.hosts, h.Name)
	}
	if cfg.PublicURL.URL != "" {
		g.hosts = append(g.hosts, cfg.PublicURL.Host)
		if err := g.origins.AddTrustedOrigin(cfg.PublicURL.URL); err != nil {
			return nil, err
		}
	}
	// On a network, a server that is told none of its names cannot judge one.
	g.anyHost = len(g.hosts) == 0 && !listening.(*net.TCPAddr).IP.IsLoopback()
	g.hosts = append(g.hosts, "localhost", hostname(cfg.Listen))
	return g, nil
}

func hostname(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

func (g *guard) check(r *http.Request) *api.Error {
	if r.URL.Path == "/healthz" || r.URL.Path == "/readyz" { // load balancers probe under any name
		return nil
	}
	if strings.HasPrefix(r.URL.Path, httpapi.GatePrefix) { // a proxy passes on its client's Host and Origin; the gate changes nothing
		return nil
	}
	if host := hostname(r.Host); !g.anyHost && !slices.Contains(g.hosts, host) {
		if _, err := netip.ParseAddr(host); err != nil { // an address cannot be rebound
			return api.Errorf(api.CodeForbidden, "this server does not go by the name in the Host header").
				WithHint("A proxy must pass on its client's Host. An operator can add a name to public_url or allowed_hosts in the config file.")
		}
	}
	if g.origins.Check(r) != nil {
		return api.Errorf(api.CodeForbidden, "the request comes from a web page of another origin").
			WithHint("If that is this server's own address, an operator can set it as public_url in the config file.")
	}
	return nil
}

func (g *guard) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := g.check(r); refusal != nil {
			httpio.WriteProblem(w, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}
