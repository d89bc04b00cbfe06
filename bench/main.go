// Bench runs the workloads of commons server bench, and gives NATS JetStream and Redis
// the same posts. It measures the gateway beside Squid and PgBouncer, and scan beside GoAccess.
// It is a module of its own so that Commons does not depend on them, and it reaches Commons only by running its binary.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	commons, dir, file, postgres string
	rounds, tunnels, lines       int
	duration, held               time.Duration
	bodies                       [][]byte
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var o options
	flags := flag.NewFlagSet("bench [flags] [TRIAL...]", flag.ContinueOnError)
	flags.StringVar(&o.commons, "commons", "", "the `binary` to measure; built from .. unless set")
	flags.StringVar(&o.dir, "dir", ".", "a `folder` on the disk to measure")
	flags.StringVar(&o.file, "bodies", "", "a JSON Lines `file` of bodies; generated unless set")
	flags.StringVar(&o.postgres, "postgres", "", "also measure on throwaway databases of the PostgreSQL at this `URL`")
	flags.IntVar(&o.rounds, "rounds", 3, "give the median of this many")
	flags.DurationVar(&o.duration, "duration", 5*time.Second, "of a round")
	flags.DurationVar(&o.held, "held", time.Minute, "of a round of the trial named held")
	flags.IntVar(&o.tunnels, "tunnels", 5000, "how many the trial named tunnels opens")
	flags.IntVar(&o.lines, "lines", 10_000_000, "in the made-up log of the trials named scan")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if o.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	chosen, err := choose(o.trials(), flags.Args())
	if err != nil {
		return err
	}
	if o.dir, err = filepath.Abs(o.dir); err != nil {
		return err
	}
	if o.dir, err = os.MkdirTemp(o.dir, "commons-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(o.dir)) }()
	if o.commons == "" {
		o.commons = filepath.Join(o.dir, "commons")
		if err := command(ctx, "go", "build", "-C", "..", "-o", o.commons, "./cmd/commons").Run(); err != nil {
			return fmt.Errorf("building Commons: %w", err)
		}
	}
	if o.bodies, err = o.readBodies(ctx); err != nil {
		return err
	}
	for _, t := range chosen {
		if err := t.run(ctx, o.rounds, out); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return nil
}

func choose(all []trial, asked []string) ([]trial, error) {
	var names []string
	for _, t := range all {
		names = append(names, t.name)
	}
	for _, name := range asked {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no trial %q; they are %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(t trial) bool { return len(asked) > 0 && !slices.Contains(asked, t.name) }), nil
}

// command is interrupted when ctx ends, so that it can clean up.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr, cmd.WaitDelay = os.Stderr, time.Minute
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}
