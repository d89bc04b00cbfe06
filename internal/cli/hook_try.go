package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/shellmatch"
)

// ruleHit is a resource whose gate a hook would ask about a command.
type ruleHit struct {
	Resource string   `json:"resource"`
	Pattern  string   `json:"pattern"`
	Command  []string `json:"command"`
}

type ruleHits struct {
	Matches []ruleHit `json:"matches"`
}

func hookTestCommand() *cobra.Command {
	cmd := command("test COMMAND", "Show which resources' rules a line of shell fits. It runs nothing, and asks no gate", `commons repo hook test 'git -C ../shop push'`)
	var commands shellmatch.Commands
	parse := func(_ *cobra.Command, args []string) (err error) {
		commands, err = shellmatch.Parse(args[0])
		return err
	}
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		rules, err := client.Call(cmd.Context(), c, api.GetRules, api.None{})
		if err != nil {
			return err
		}
		hits := ruleHits{Matches: []ruleHit{}}
		for _, r := range rules.Rules {
			if hit, found := commands.Match(r.Match.Commands, r.Match.Except); found {
				hits.Matches = append(hits.Matches, ruleHit{r.Resource, hit.Pattern, hit.Args})
			}
		}
		return display(cmd, hits, showRuleHits)
	}, parse)
}

func showRuleHits(s *screen, hits ruleHits) {
	if len(hits.Matches) == 0 {
		s.linef("No rule that you can see fits it.")
	}
	for _, hit := range hits.Matches {
		s.linef("It acts on %s: %q fits %q.", hit.Resource, hit.Pattern, strings.Join(hit.Command, " "))
	}
}
