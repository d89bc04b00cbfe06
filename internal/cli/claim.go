package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func claimCommand() *cobra.Command {
	var take api.ClaimRequest
	var check api.CheckPathsRequest
	return noun("claim", "Claim files, as the hooks do, and give them up",
		calls(command("rules", "Show what the hooks look for", "commons repo claim rules"), api.GetRules, &api.None{}, func(s *screen, r api.Rules) {
			table(s, "rules", "RESOURCE MODE MATCH", r.Rules, func(r api.Rule) []string { return []string{r.Resource, string(r.Mode), matchText(r.Match)} })
		}),
		calls(command("take RESOURCE FILE...", "Claim files, all or none", "commons repo claim take repo store/db.go"),
			api.Claim, &take, showClaims, nameArg(&take.Resource), laterArgs(&take.Paths)),
		claimRelease(),
		calls(command("check RESOURCE FILE...", "Show who else has leased files", "commons repo claim check repo store/db.go"),
			api.CheckPaths, &check, func(s *screen, c api.PathConflicts) {
				table(s, "conflicts", "PATH HOLDER UNTIL", c.Conflicts, func(c api.PathConflict) []string {
					return []string{c.Path, c.Lease.Holder, when(c.Lease.ExpiresAt)}
				})
			}, nameArg(&check.Resource), laterArgs(&check.Paths)),
	)
}

func showClaims(s *screen, c api.Claims) { leaseTable(s, c.Leases) }

// laterArgs takes the arguments after the first.
func laterArgs(into *[]string) filler {
	return func(_ *cobra.Command, args []string) error {
		*into = args[min(1, len(args)):]
		return nil
	}
}

func matchText(m api.Match) string {
	var parts []string
	for _, part := range [][2]string{{"commands", commas(m.Commands)}, {"except", commas(m.Except)}, {"tools", commas(m.Tools)}, {"repo", m.Repo}, {"paths", commas(m.Paths)}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, "; ")
}

// matchFlags sets a resource's whole match once any of its flags is given.
func matchFlags(cmd *cobra.Command, into **api.Match) {
	for _, f := range []struct {
		name, usage string
		set         func(*api.Match, string)
	}{
		{"match-command", "a command that acts on it, such as 'psql *'; may repeat", func(m *api.Match, s string) { m.Commands = append(m.Commands, s) }},
		{"match-except", "a command that stays free, such as 'psql -l'; may repeat", func(m *api.Match, s string) { m.Except = append(m.Except, s) }},
		{"match-tool", "an MCP tool that acts on it; may repeat", func(m *api.Match, s string) { m.Tools = append(m.Tools, s) }},
		{"match-repo", "the git repository whose files it is", func(m *api.Match, s string) { m.Repo = s }},
		{"match-path", "a file or folder of that repository; may repeat", func(m *api.Match, s string) { m.Paths = append(m.Paths, s) }},
	} {
		cmd.Flags().Var(value{"TEXT", func(s string) error {
			*into = cmp.Or(*into, &api.Match{})
			f.set(*into, s)
			return nil
		}}, f.name, f.usage)
	}
}
