package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/bridge"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/localserver"
)

func mcpCommand() *cobra.Command {
	cmd := command("mcp", "Serve MCP on standard input and output, for an agent's program", "commons repo mcp")
	dir := cmd.Flags().String("dir", "", "act as the working tree at this `DIR` (default the current one)")
	var program string
	oneOf(agentconf.Clients...).flag(cmd, &program, "client", "the program that starts it, which gets no tools where it is not connected")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		identify := func() (credentials.Credential, error) { return agentAt(cmd.Context(), program, *dir) }
		_, err := identify()
		if program != "" && errors.Is(err, credentials.ErrNone) {
			return bridge.Idle(cmd.InOrStdin(), cmd.OutOrStdout())
		} else if errors.Is(err, credentials.ErrNone) {
			err = api.Errorf(api.CodeUnauthenticated, "no agent's identity here: %v", err).
				WithHint("Run commons connect in the repository, or set %s.", credentials.EnvToken)
		}
		if err != nil {
			// Standard output belongs to the protocol, even with --json.
			return &exitError{exitDenied, err}
		}
		b := bridge.Bridge{Identify: identify, Remedy: localserver.Remedy}
		return b.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}

// agentAt never gives the saved sign-in: a model must not act as the person at the machine.
func agentAt(ctx context.Context, program, dir string) (credentials.Credential, error) {
	dirs := []string{dir}
	if run := connection.Served(program); dir == "" {
		dirs = []string{run.Home(), "."}
	}
	who, _, err := connection.Agent(ctx, program, dirs...)
	return who, err
}
