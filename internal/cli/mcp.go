package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/bridge"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/localserver"
)

func mcpCommand() *cobra.Command {
	cmd := command("mcp", "Serve MCP on standard input and output, for an agent's program", "commons repo mcp")
	dir := cmd.Flags().String("dir", ".", "act as the working tree at this `DIR`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		identify := func() (credentials.Credential, error) { return agentAt(*dir) }
		if _, err := identify(); err != nil {
			// Standard output belongs to the protocol, even with --json.
			return &exitError{exitDenied, err}
		}
		b := bridge.Bridge{Identify: identify, Remedy: localserver.Remedy}
		return b.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}

// agentAt never gives the saved sign-in: a model must not act as the person at the machine.
func agentAt(dir string) (credentials.Credential, error) {
	found, err := credentials.Agent(dir)
	if errors.Is(err, credentials.ErrNone) {
		err = api.Errorf(api.CodeUnauthenticated, "no agent's identity here: %v", err).
			WithHint("Run commons repo connect in the working tree, or set %s.", credentials.EnvToken)
	}
	return found, err
}
