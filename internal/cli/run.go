package cli

import (
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/runner"
)

func runCommand() *cobra.Command {
	job := runner.Job{Stop: runner.Stop{Signal: syscall.SIGTERM}}
	grace := api.Duration(10 * time.Second)
	cmd := command("run (--proposal ID | --resource NAME) -- COMMAND...", "Run a command under a lease, and stop it if the gate says no",
		"commons run --proposal 412 -- psql -f 042.sql", "commons run --resource gpu-0 --wait 1h -- python train.py")
	cmd.Long = cmd.Short + `.

It takes the lease, or adopts one that you hold, renews it, and records the exit
status as the outcome. If the proposal names a command, only that one runs. On a
hold, veto, freeze or revocation, or before the lease lapses, all that the command
started gets TERM, then KILL. Before that, psql and its kin get INT, on which
they cancel their statement.

If a resource of the lease has a route, the command gets the variables of commons env
for that kind of route, and so goes through the gateway.

The exit status is the command's, or 125 if Commons refused or stopped it.`
	cmd.Args = cobra.ArbitraryArgs
	cmd.Flags().SetInterspersed(false) // the command's flags are its own, even without --
	target := leaseFlags(cmd, &job.Lease)
	aDuration.flag(cmd, &grace, "grace", "the time between TERM and KILL (default 10s)")
	cmd.Flags().Var(value{"SIGNAL", func(name string) (err error) {
		job.Stop.Signal, err = runner.ParseSignal(name)
		return err
	}}, "signal", "stop the command with this in place of TERM, such as INT")
	cmd.Flags().BoolVar(&job.Keep, "keep", false, "keep the lease when the command ends by itself, for a further step")
	cmd.Flags().IntVar(&job.Tail, "tail", 0, "attach this many last `LINES` of its output to the outcome, with secrets masked; it then writes to pipes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := target(cmd, args); err != nil {
			return err
		}
		if len(args) == 0 {
			return UsageError("missing the command, after --")
		}
		if job.Tail < 0 || job.Tail > runner.MostTailLines {
			return UsageError("--tail takes at most %d lines", runner.MostTailLines)
		}
		who, err := identify(cmd)
		if err != nil {
			return &exitError{runner.ExitStopped, err}
		}
		job.Command, job.Stop.Grace, job.Waiting = args, grace.Std(), waiting(cmd)
		job.Tell = func(text string) { notef(cmd, "commons: %s", text) }
		ctx, stop := untilSignal(cmd)
		defer stop()
		ending, err := runner.Run(ctx, newClient(cmd, who.URL, who.Token), who.Token, job)
		if err != nil {
			explain(cmd, asProblem(err))
		}
		ending.Raise()
		return &exitError{status: ending.Status}
	}
	return cmd
}
