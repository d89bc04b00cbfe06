package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"example.org/commons/internal/agent/hook"
)

// rootFor gives an agent's hook a tree of its own. It runs before every tool call, and building all commands would be a sixth of its time.
func rootFor(args []string, local Local) *cobra.Command {
	if len(args) != 2 || args[0] != "hook" || !slices.Contains([]hook.Client{hook.Claude, hook.Codex, hook.Gemini}, hook.Client(args[1])) {
		return Root(local)
	}
	root := &cobra.Command{Use: "commons", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(hookCommand())
	return root
}
