package cli

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"example.org/commons/internal/agent/hook"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "hook", Short: "What agents' programs and git call before they act", Example: "  commons repo hook install pre-commit", Args: cobra.NoArgs}
	cmd.RunE = func(*cobra.Command, []string) error { return UsageError("name a hook") }
	for _, c := range []hook.Client{hook.Claude, hook.Codex, hook.Gemini} {
		sub := command(string(c), "Answer one of "+string(c)+"'s events, from standard input", "commons repo hook "+string(c))
		var wake bool
		if c == hook.Claude {
			sub.Flags().BoolVar(&wake, "wake", false, "wait while the agent is idle, and exit 2 when something is addressed to it")
		}
		sub.RunE = func(cmd *cobra.Command, _ []string) error {
			if wake {
				return watchIdle(cmd)
			}
			debug.SetGCPercent(800) // it is over in milliseconds, so collecting is mostly waste
			input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), hook.LongestEvent+1))
			var answer *hook.Answer
			if err == nil {
				answer, err = c.Answer(cmd.Context(), input)
			}
			if err != nil {
				return &exitError{exitUsage, err} // the one status that every client takes for a no
			} else if answer == nil {
				return nil
			}
			return printJSON(cmd, answer)
		}
		cmd.AddCommand(sub)
	}
	cmd.AddCommand(hookTestCommand(), preCommitCommand(), preReceiveCommand(), hookInstallCommand(), hookUninstallCommand())
	return cmd
}

// watchIdle never fails, since its status for a failure could wake the agent.
func watchIdle(cmd *cobra.Command) error {
	input, _ := io.ReadAll(io.LimitReader(cmd.InOrStdin(), hook.LongestEvent+1))
	ctx, stop := untilSignal(cmd)
	defer stop()
	why := hook.Watch(ctx, input)
	if why == "" {
		return nil
	}
	_, _ = fmt.Fprintln(cmd.ErrOrStderr(), why)
	return &exitError{status: hook.ExitWake}
}
