package cli

import (
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/monitor"
)

func monitorPosts() *cobra.Command {
	how := monitor.Reading{Batch: 100, Pauses: []time.Duration{time.Second, 4 * time.Second, 15 * time.Second, 40 * time.Second}}
	timeout, heartbeat := api.Duration(5*time.Minute), api.Duration(time.Minute)
	cmd := command("posts -- COMMAND...", "Hand new posts to your own classifier, and report those that it objects to",
		"commons monitor posts -- python3 classify.py", "commons monitor posts --cursor 0 --once -- python3 classify.py")
	cmd.Long = cmd.Short + `.

COMMAND is run once for each batch. It reads the posts as JSON Lines, prints
{"id": 415, "reason": "…"} for each that a moderator should see, and exits with 0.
A batch on which it fails is tried again. The monitor goes on where it last stopped.`
	cmd.Args = cobra.ArbitraryArgs
	cmd.Flags().SetInterspersed(false) // the command's flags are its own, even without --
	aNumber.flag(cmd, &how.Batch, "batch", "the most posts for one run, up to 1000 (default 100)")
	aDuration.flag(cmd, &timeout, "timeout", "the time that one run may take (default 5m)")
	aDuration.flag(cmd, &heartbeat, "heartbeat", "operators are alerted if it is silent this long; 0 is never (default 1m)")
	cmd.Flags().StringVar(&how.State, "state", "", "the `FILE` that keeps its place (default: one in your config folder)")
	cmd.Flags().StringVar(&how.Cursor, "cursor", "", "start after this `ID`, or with 0 at the first post (default: where it stopped, or else now)")
	cmd.Flags().BoolVar(&how.Once, "once", false, "end when there are no more posts")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		ctx, stop := untilSignal(cmd)
		defer stop()
		m := monitor.Monitor{Client: c, Heartbeat: heartbeat.Std(), Tell: func(format string, args ...any) { notef(cmd, format, args...) }}
		return m.Posts(ctx, how)
	}, func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return UsageError("missing the command, after --")
		}
		if how.Batch < 1 || how.Batch > largestPage || timeout <= 0 {
			return UsageError("give a --batch from 1 to %d, and a --timeout above zero", largestPage)
		}
		how.Classifier = monitor.Classifier{Command: args, Timeout: timeout.Std(), Stderr: cmd.ErrOrStderr()}
		_, err := exec.LookPath(args[0])
		return err
	})
}
