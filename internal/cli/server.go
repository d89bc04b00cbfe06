package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/localserver"
)

// serverState is what the server commands report.
type serverState struct {
	localserver.Server
	Running bool   `json:"running"`
	Data    string `json:"data"`
	Log     string `json:"log"`
}

func serverCommand(local Local) *cobra.Command {
	sub := func(name, short string, act func(context.Context, *localserver.Server) error) *cobra.Command {
		cmd := command(name, short, "commons server "+name)
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			own, err := localserver.Find()
			if err != nil {
				return err
			}
			if own.URL == "" {
				return api.Errorf(api.CodeNotFound, "%v", localserver.ErrNone).WithHint("Run commons init in a git repository.")
			}
			if act != nil {
				if err := act(cmd.Context(), &own); err != nil {
					return err
				}
			}
			if err := display(cmd, serverState{own, own.PID != 0, own.Data(), own.Log()}, showServer); err != nil {
				return err
			}
			if act == nil && own.PID == 0 {
				return &exitError{status: exitFailed}
			}
			return nil
		}
		return cmd
	}
	cmd := noun("server", "Start, stop, back up, restore and measure a server, or try the demo",
		sub("show", "Say whether the server that init made runs, and exit 1 if not", nil),
		sub("start", "Start it in the background", func(ctx context.Context, s *localserver.Server) error { return s.Start(ctx, "") }),
		sub("stop", "Stop it", func(ctx context.Context, s *localserver.Server) error { return s.Stop(ctx) }))
	if local.Server != nil {
		section(cmd, "For any server", local.Server()...)
	}
	return cmd
}

// adviseStart corrects the hint about a stopped server that init made: commons serve would start an empty one.
// In a sandbox, no server is to blame.
func adviseStart(cmd *cobra.Command, problem *api.Error) {
	if problem.Code != api.CodeUnavailable {
		return
	}
	if os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") != "" {
		problem.Hint = "Codex's sandbox lets no command reach a server. Use the MCP tools of commons, or ask to run this outside the sandbox."
		return
	}
	local, err := localserver.Find()
	if err != nil || local.URL == "" || local.PID != 0 {
		return
	}
	if cmd.Context().Value(calledAt{}) == local.URL {
		problem.Hint = localserver.Remedy(local.URL)
	}
}

func showServer(s *screen, state serverState) {
	if state.Running {
		s.linef("Commons is running at %s, as process %d.", state.URL, state.PID)
		s.fields("HTTP gateway", state.Gateway.HTTP, "PostgreSQL gateway", state.Gateway.Postgres)
	} else {
		s.linef("Commons is stopped. Start it with: commons server start")
	}
	s.fields("Data", state.Data, "Log", state.Log)
}
