package gatewayenv

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Lend gives a person a token to put in place of their own, since every program and agent
// that they start can read the variables. Of their scopes it has only those to use resources.
func Lend(ctx context.Context, c *client.Client, me api.Identity, life time.Duration) (api.Token, error) {
	scopes := []string{}
	for _, scope := range me.Scopes {
		if strings.HasPrefix(scope, "use:") {
			scopes = append(scopes, scope)
		}
	}
	switch {
	case slices.Contains(me.Scopes, "admin"):
		scopes = []string{"use:*"}
	case slices.ContainsFunc(me.Scopes, func(scope string) bool { return strings.HasPrefix(scope, "steward:") }):
		const newest = 100 // a token has room for 200 scopes
		own, err := client.Call(ctx, c, api.ListSpaces, api.ListSpacesRequest{Page: api.Page{Limit: newest}})
		if err != nil {
			return api.Token{}, err
		}
		for _, space := range own.Spaces {
			scopes = append(scopes, "use:"+space.Name+".*")
		}
	}
	return client.Call(ctx, c, api.IssueToken, api.TokenRequest{Name: me.Name, Scopes: scopes, TTL: api.Duration(life)})
}

// Without gives an environment with no way through a gateway, for a process that must not depend on whose shell started it.
func Without(environ []string) []string {
	hasToken := func(entry string) bool {
		return strings.Contains(entry, "="+api.TokenPrefix) || strings.Contains(entry, ":"+api.TokenPrefix)
	}
	postgres := slices.ContainsFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, "PGPASSWORD=") && hasToken(entry) })
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return hasToken(entry) || postgres && strings.HasPrefix(entry, "PG")
	})
}
