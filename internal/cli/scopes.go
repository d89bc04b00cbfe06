package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

// noteUnknownResources points out a scope that is likely misspelled. It is no
// error, since a scope may be given before its resource is made.
func noteUnknownResources(cmd *cobra.Command, c *client.Client, space string, scopes []string) {
	unknown := func(name string) bool {
		_, err := client.Call(cmd.Context(), c, api.GetResource, api.ByName{Name: name})
		return api.CodeOf(err) == api.CodeNotFound
	}
	for _, scope := range scopes {
		verb, name, _ := strings.Cut(strings.ToLower(scope), ":")
		if !slices.Contains([]string{"use", "review", "signal"}, verb) || strings.HasSuffix(name, "*") {
			continue
		}
		if unknown(name) && (space == "" || unknown(space+"."+name)) {
			notef(cmd, "Note: %s names no resource that you can see. Check it against: commons resource list", scope)
		}
	}
}

// checksScopes makes cmd note the unknown resources in its scopes, once it has succeeded.
// For a member, who is its first argument, a short name may be the space's own.
func checksScopes(cmd *cobra.Command, scopes ...*[]string) *cobra.Command {
	return checksScopesIn(cmd, new(string), scopes...)
}

// checksScopesIn is checksScopes for a command that may name the space itself.
func checksScopesIn(cmd *cobra.Command, space *string, scopes ...*[]string) *cobra.Command {
	cmd.PostRun = func(cmd *cobra.Command, args []string) {
		c, err := connect(cmd)
		if err != nil {
			return
		}
		if prefix, _, dotted := strings.Cut(strings.Join(args[:min(len(args), 1)], ""), "."); dotted && *space == "" {
			*space = prefix
		}
		for _, list := range scopes {
			noteUnknownResources(cmd, c, *space, *list)
		}
	}
	return cmd
}
