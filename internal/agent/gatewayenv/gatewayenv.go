// Package gatewayenv gives the variables that send a program through the gateway.
// It decides nothing: a program that ignores them is held only by a firewall.
package gatewayenv

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Variables are values by their names.
type Variables map[string]string

// Caller is who goes through the gateway.
type Caller struct {
	Name, Token string
}

// Overriding gives the variables that would lead a program past these, and send the token elsewhere.
func (v Variables) Overriding() []string {
	if v["PGHOST"] == "" {
		return nil
	}
	return []string{"PGHOSTADDR", "PGSERVICE"}
}

// Apply gives an environment with the variables in force.
func (v Variables) Apply(environ []string) []string {
	environ = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := v[name]
		return replaced || slices.Contains(v.Overriding(), name)
	})
	for name, value := range v {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// For gives the variables for each gateway that has an address in g. It saves the certificates that they name.
func For(ctx context.Context, c *client.Client, g api.Gateway, who Caller) (Variables, error) {
	server, err := url.Parse(c.URL())
	if err != nil {
		return nil, err
	}
	authority, err := client.Call(ctx, c, api.GetGatewayCA, api.None{})
	if err != nil {
		return nil, err
	}
	bundle, err := saveBundle(authority)
	if err != nil {
		return nil, err
	}
	v := Variables{}
	if g.HTTP != "" {
		if err := v.addProxy(g.HTTP, server, who, bundle); err != nil {
			return nil, err
		}
	}
	if g.Postgres != "" {
		if err := v.addPostgres(g, server, who, bundle); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v Variables) addProxy(address string, server *url.URL, who Caller, bundle string) error {
	proxy, err := url.Parse(address)
	if err != nil {
		return err
	}
	port := "80" // with none, curl would take 1080
	if proxy.Scheme == "https" {
		port = "443"
	}
	proxy.Host = net.JoinHostPort(cmp.Or(proxy.Hostname(), server.Hostname()), cmp.Or(proxy.Port(), port))
	proxy.User = url.UserPassword(who.Name, who.Token)
	for name, value := range map[string]string{"HTTP_PROXY": proxy.String(), "HTTPS_PROXY": proxy.String(), "NO_PROXY": direct(server)} {
		v[name], v[strings.ToLower(name)] = value, value
	}
	v["NODE_USE_ENV_PROXY"] = "1"
	for _, name := range trustVariables {
		v[name] = bundle
	}
	return nil
}

// direct names the API in NO_PROXY. An address or localhost may have upstreams at other ports,
// so it keeps its port. A name goes without, since curl matches no entry that has one.
func direct(server *url.URL) string {
	_, notAddress := netip.ParseAddr(server.Hostname())
	if server.Port() != "" && (notAddress == nil || loopback(server.Hostname())) {
		return server.Host
	}
	return server.Hostname()
}

func (v Variables) addPostgres(g api.Gateway, server *url.URL, who Caller, bundle string) error {
	host, port, err := net.SplitHostPort(g.Postgres)
	if err != nil {
		return err
	}
	host = cmp.Or(host, server.Hostname())
	v["PGHOST"], v["PGPORT"], v["PGUSER"], v["PGPASSWORD"], v["PGSSLMODE"] = host, port, who.Name, who.Token, "prefer"
	if !loopback(host) {
		v["PGSSLMODE"], v["PGSSLROOTCERT"] = "verify-full", bundle
	}
	if databases := slices.DeleteFunc(slices.Clone(g.Routes), func(r api.Reach) bool { return !r.Postgres }); len(databases) == 1 {
		v["PGDATABASE"] = databases[0].Resource
	}
	return nil
}

func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// To keeps of g only what leads to some resources, so that a command for a database keeps its own way to the web.
func To(g api.Gateway, resources []string) (kept api.Gateway) {
	for _, r := range g.Routes {
		if !slices.Contains(resources, r.Resource) {
			continue
		}
		kept.Routes = append(kept.Routes, r)
		if len(r.Hosts) > 0 {
			kept.HTTP = g.HTTP
		}
		if r.Postgres {
			kept.Postgres = g.Postgres
		}
	}
	return kept
}
