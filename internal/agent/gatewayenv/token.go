package gatewayenv

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Lend gives a person a token to put in place of their own, since every program and agent that they
// start can read the variables. It can use what they can of some resources, or with none of all, and nothing else.
func Lend(ctx context.Context, c *client.Client, me api.Identity, resources []string, life time.Duration) (api.Token, error) {
	scopes := []string{}
	for _, name := range resources {
		scopes = append(scopes, "use:"+name)
	}
	switch {
	case len(scopes) > 0:
	case slices.Contains(me.Scopes, "admin"):
		scopes = []string{"use:*"}
	default:
		scopes = append(scopes, slices.DeleteFunc(slices.Clone(me.Scopes), func(s string) bool { return !strings.HasPrefix(s, "use:") })...)
	}
	return client.Call(ctx, c, api.IssueToken, api.TokenRequest{Name: me.Name, Scopes: scopes, TTL: api.Duration(life)})
}
