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
func noteUnknownResources(cmd *cobra.Command, c *client.Client, scopes []string) {
	for _, scope := range scopes {
		verb, name, _ := strings.Cut(strings.ToLower(scope), ":")
		if !slices.Contains([]string{"use", "review", "signal"}, verb) || strings.HasSuffix(name, "*") {
			continue
		}
		if _, err := client.Call(cmd.Context(), c, api.GetResource, api.ByName{Name: name}); api.CodeOf(err) == api.CodeNotFound {
			notef(cmd, "Note: %s names no resource that you can see. Check it against: commons resource list", scope)
		}
	}
}

// checksScopes makes cmd note the unknown resources in its scopes, once it has succeeded.
func checksScopes(cmd *cobra.Command, scopes ...*[]string) *cobra.Command {
	cmd.PostRun = func(cmd *cobra.Command, _ []string) {
		if c, err := connect(cmd); err == nil {
			for _, list := range scopes {
				noteUnknownResources(cmd, c, *list)
			}
		}
	}
	return cmd
}
