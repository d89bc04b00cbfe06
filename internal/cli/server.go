package cli

import (
	"context"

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

func serverCommand() *cobra.Command {
	sub := func(name, short string, act func(context.Context, *localserver.Server) error) *cobra.Command {
		cmd := command(name, short, "commons server "+name)
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			local, err := localserver.Find()
			if err == nil && local.URL == "" {
				err = api.Errorf(api.CodeNotFound, "%v", localserver.ErrNone).WithHint("Run commons init in a git repository.")
			}
			if err == nil && act != nil {
				err = act(cmd.Context(), &local)
			}
			if err == nil {
				err = display(cmd, serverState{local, local.PID != 0, local.Data(), local.Log()}, showServer)
			}
			if err == nil && act == nil && local.PID == 0 {
				return &exitError{status: exitFailed}
			}
			return err
		}
		return cmd
	}
	cmd := noun("server", "Check, stop and start the server that init made",
		sub("status", "Say whether it runs, and exit 1 if not", nil),
		sub("start", "Start it in the background", func(ctx context.Context, s *localserver.Server) error { return s.Start(ctx, "") }),
		sub("stop", "Stop it", func(ctx context.Context, s *localserver.Server) error { return s.Stop(ctx) }))
	cmd.Aliases = nil
	return cmd
}

// adviseStart corrects the hint about a stopped server that init made: commons serve would start an empty one.
func adviseStart(cmd *cobra.Command, problem *api.Error) {
	if problem.Code != api.CodeUnavailable {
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
	} else {
		s.linef("Commons is stopped. Start it with: commons server start")
	}
	s.fields("Data", state.Data, "Log", state.Log)
}
