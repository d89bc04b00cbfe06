package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/internal/cli"
	"example.org/commons/internal/cli/bench"
)

func benchCommand() *cobra.Command {
	cmd := workload("bench", "Measure durable posts a second, on a throwaway server", bench.Posts, bench.Options{Clients: 64, Duration: 5 * time.Second})
	cmd.Example = "  commons server bench --clients 512\n  commons server bench alert --agents 12000"
	cmd.AddCommand(
		workload("gate", "Measure gate checks a second, beside an empty handler", bench.Gate, bench.Options{Clients: 64, Duration: 5 * time.Second}),
		workload("veto", "Time vetoes of running commands, while clients post", bench.Veto, bench.Options{Clients: 512, Samples: 100}),
		workload("govern", "Time governing at two sizes, and a person's stops meanwhile", bench.Govern, bench.Options{Shapes: bench.Shapes(), Duration: 5 * time.Second}),
		workload("alert", "Time one alert to many waiting agents", bench.Alert, bench.Options{Agents: 1200}),
		workload("fleet", "Run a whole fleet, check what it did, and time reading it", bench.Fleet, bench.Options{Agents: 1200, Messages: 70_000, Clients: 512, Samples: 500}),
		&cobra.Command{Use: "bodies [FILE]", Hidden: true, Args: cobra.MaximumNArgs(1), RunE: printBodies},
		&cobra.Command{Use: "await-signal", Hidden: true, RunE: func(cmd *cobra.Command, _ []string) error { return bench.AwaitSignal(cmd.OutOrStdout()) }},
		&cobra.Command{Use: "empty", Hidden: true, RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return bench.ServeEmpty(ctx, cmd.OutOrStdout())
		}},
	)
	return cmd
}

// workload makes a command with a flag for each size that has a default in opts.
func workload(name, short string, work bench.Workload, opts bench.Options) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, Example: "  commons server bench " + name}
	flags, sizes := cmd.Flags(), map[string]*int{}
	size := func(n *int, name, usage string) {
		if *n != 0 {
			sizes[name] = n
			flags.IntVar(n, name, *n, usage)
		}
	}
	size(&opts.Clients, "clients", "keep `N` calls in flight")
	size(&opts.Agents, "agents", "run `N` agents")
	size(&opts.Messages, "messages", "send `N` messages")
	size(&opts.Samples, "samples", "time each thing `N` times")
	if opts.Shapes != nil {
		flags.StringSliceVar(&opts.Shapes, "shapes", opts.Shapes, "run only these `NAMES`")
	}
	if opts.Duration != 0 {
		flags.DurationVar(&opts.Duration, "duration", opts.Duration, "keep it up for this long")
	}
	flags.StringVar(&opts.Dir, "dir", ".", "keep the throwaway data in this `DIR`, on the disk that is to be measured")
	flags.StringVar(&opts.Database, "database", "", "fill the empty PostgreSQL database at this `URL`, not SQLite")
	file := flags.String("bodies", "", "post the bodies of this JSON Lines `FILE`, not generated ones")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		for name, n := range sizes {
			if *n < 1 || *n > 100_000_000 {
				return cli.UsageError("--%s must be from 1 to 100000000", name)
			}
		}
		if flags.Changed("duration") && (opts.Duration <= 0 || opts.Duration > 30*time.Minute) {
			return cli.UsageError("--duration must be above 0, and at most 30m")
		}
		if opts.Bodies, err = bench.Bodies(*file); err != nil {
			return err
		}
		if opts.Program, err = os.Executable(); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		figures, err := bench.Run(ctx, opts, work)
		if err != nil {
			return err
		}
		var text strings.Builder
		for _, f := range figures {
			fmt.Fprintf(&text, "%-46s %10.2f %s\n", f.Name, f.Value, f.Unit)
		}
		return show(cmd, figures, text.String())
	}
	return cmd
}

// printBodies lets the module in bench/ give its peers the same bodies.
func printBodies(cmd *cobra.Command, args []string) error {
	bodies, err := bench.Bodies(strings.Join(args, ""))
	out := json.NewEncoder(cmd.OutOrStdout())
	for _, body := range bodies {
		if err == nil {
			err = out.Encode(bench.Line{Body: body})
		}
	}
	return err
}
