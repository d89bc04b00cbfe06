package federation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"example.org/commons/api"
)

// groupsTry says whether a visit to the provider asks for the scope "groups", which is in no standard.
// Some providers refuse it, and others need it but do not list it. A sign-in makes three visits at most.
type groupsTry string

const (
	listedGroups   groupsTry = "listed"   // asks, since the provider lists it or lists nothing
	unlistedGroups groupsTry = "unlisted" // does not ask, but will if no groups come
	guessedGroups  groupsTry = "guessed"  // asks, since none came without it
	withoutGroups  groupsTry = "without"  // does not ask, since that was refused
	asConfigured   groupsTry = "configured"
)

func (p People) firstTry(found *oidc.Provider) groupsTry {
	if p.Config.Scopes != nil {
		return asConfigured
	}
	var discovery struct {
		Scopes []string `json:"scopes_supported"`
	}
	if found.Claims(&discovery) == nil && len(discovery.Scopes) > 0 && !slices.Contains(discovery.Scopes, "groups") {
		return unlistedGroups
	}
	return listedGroups
}

func (p People) scopes(try groupsTry) []string {
	switch try {
	case asConfigured:
		return append([]string{oidc.ScopeOpenID}, p.Config.Scopes...)
	case listedGroups, guessedGroups:
		return []string{oidc.ScopeOpenID, "profile", "email", "groups"}
	default:
		return []string{oidc.ScopeOpenID, "profile", "email"}
	}
}

// refusedBy reports whether the provider's error is about the scope. A guess differs
// in nothing else from the visit before, which worked, so there any error is but the person's own no.
func (try groupsTry) refusedBy(code string) bool {
	return try == listedGroups && code == "invalid_scope" || try == guessedGroups && code != "" && code != "access_denied"
}

func (p People) groupsClaim() string { return cmp.Or(p.Config.GroupsClaim, "groups") }

var errUserinfo = errors.New("the ID token has no groups, and userinfo failed")

// withGroups adds userinfo to an ID token's claims, if those lack the groups.
// It fails where the groups cannot be known, since having none would take the person's scopes away.
func (p People) withGroups(ctx context.Context, found *oidc.Provider, granted *oauth2.Token, subject string, c claims) (claims, error) {
	name := p.groupsClaim()
	if c.values(name) == nil && !c.withholds(name) && found.UserInfoEndpoint() != "" {
		info, err := found.UserInfo(p.provider.context(ctx), oauth2.StaticTokenSource(granted))
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errUserinfo, err)
		}
		var more claims
		if err := info.Claims(&more); err != nil || info.Subject != subject {
			return nil, errors.Join(errors.New("userinfo is not about the ID token's subject"), err)
		}
		maps.Copy(c, more)
	}
	if c.values(name) == nil && c.withholds(name) {
		p.Log.WarnContext(ctx, "the identity provider left a person's groups out, as Entra does above 200", "subject", subject)
		return nil, api.Errorf(api.CodeForbidden, "the identity provider left your groups out, as Entra does for someone in more than 200").
			WithHint("Ask an operator to have it send only the groups that are assigned to this application, or to use app roles.")
	}
	return c, nil
}

// withholds reports whether the claims only say that there is such a claim somewhere else.
func (c claims) withholds(name string) bool {
	return c.values("_claim_names/"+name) != nil || name == "groups" && slices.Contains(c.values("hasgroups"), "true")
}
