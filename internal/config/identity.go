package config

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// Provider is an OpenID Connect issuer.
type Provider struct {
	Issuer string `toml:"issuer"`
	CAFile string `toml:"ca_file"`
}

// OIDC says how people sign in.
type OIDC struct {
	Provider
	ClientID     string              `toml:"client_id"`
	ClientSecret string              `toml:"client_secret"`
	Scopes       []string            `toml:"scopes"` // asked of the provider
	NameClaim    string              `toml:"name_claim"`
	GroupsClaim  string              `toml:"groups_claim"`
	Session      Span                `toml:"session"`
	Groups       map[string][]string `toml:"groups"`
}

// Workload is a rule by which a job's OIDC token becomes an agent's.
type Workload struct {
	Name string `toml:"name"`
	Provider
	JWKSURL   string            `toml:"jwks_url"`
	TokenFile string            `toml:"token_file"`
	Audience  string            `toml:"audience"`
	Claims    map[string]string `toml:"claims"`
	Principal string            `toml:"principal"`
	Sponsor   string            `toml:"sponsor"`
	Space     string            `toml:"space"`
	Families  api.Families      `toml:"families"`
	Scopes    []string          `toml:"scopes"`
	TTL       Span              `toml:"ttl"`
}

// Trusted reports whether nobody on the way to an address can read or replace what passes.
func Trusted(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost"))
}

// checkTrusted refuses an address whose keys anyone on the way could replace.
func checkTrusted(key, address string) error {
	if u, err := url.Parse(address); err == nil && Trusted(u) {
		return nil
	}
	return fmt.Errorf("%s must be an https URL", key)
}

func checkScopes(key string, scopes []string) error {
	if _, err := policy.ParseScopes(key, scopes); err != nil {
		return errors.New(strings.Split(err.Error(), ". Correct")[0])
	}
	return nil
}

func (o OIDC) check() error {
	if o.Issuer == "" && o.ClientID == "" && len(o.Groups) == 0 {
		return nil
	}
	errs := []error{checkTrusted("oidc.issuer", o.Issuer)}
	if o.ClientID == "" || len(o.Groups) == 0 {
		errs = append(errs, errors.New("oidc needs a client_id, and at least one group in [oidc.groups]"))
	}
	for group, scopes := range o.Groups {
		errs = append(errs, checkScopes("oidc.groups."+group, scopes))
	}
	return errors.Join(errs...)
}

func (w *Workload) check() error {
	var errs [2]error
	w.Name, errs[0] = policy.ParseName("name", w.Name)
	w.Sponsor, errs[1] = policy.ParseName("sponsor", w.Sponsor)
	space, badSpace := policy.ParseSpaceName("space", w.Space)
	w.Space, w.Families = space, api.Families(word([]byte(w.Families)))
	switch {
	case badSpace != nil:
		return errors.New("space must be the name of a space, which has no dot")
	case w.Families != "" && w.Families != api.FamiliesOne && w.Families != api.FamiliesEach:
		return errors.New(`families must be "one" or "each"`)
	case errs[0] != nil:
		return errors.New("name must be set, and of a-z 0-9 . _ -")
	case errs[1] != nil:
		return errors.New("sponsor must be set to the name of a human, such as operator")
	case w.Audience == "" || w.Principal == "" || len(w.Scopes) == 0:
		return errors.New("audience, principal and scopes must be set")
	case !slices.ContainsFunc(slices.Collect(maps.Values(w.Claims)), func(pattern string) bool { return strings.Trim(pattern, "*") != "" }):
		// An issuer such as GitHub's signs for everyone, with any audience that they ask for.
		return errors.New("claims must limit at least one claim, or every job of this issuer could join")
	case w.JWKSURL != "":
		errs[0] = checkTrusted("jwks_url", w.JWKSURL)
	}
	return errors.Join(errs[0], checkTrusted("issuer", w.Issuer), checkScopes("scopes", w.Scopes))
}

func (c *Config) checkIdentity() error {
	for i := range c.Workloads {
		w := &c.Workloads[i]
		if err := w.check(); err != nil {
			return fmt.Errorf("[[workloads]] number %d: %w", i+1, err)
		}
		if slices.ContainsFunc(c.Workloads[:i], func(other Workload) bool { return other.Name == w.Name }) {
			return fmt.Errorf("[[workloads]] number %d: the name %s is used twice", i+1, w.Name)
		}
	}
	return c.OIDC.check()
}
