// Package runner runs a command under a lease, and ends it when the gate turns
// against that lease. Whether the command may run is the server's decision; the
// package only carries it out.
package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/fault"
)

// The exit statuses that are not the command's own, as env and timeout use them.
const (
	ExitStopped   = 125
	ExitCannotRun = 126
	ExitNotFound  = 127
)

// EnvLease tells the command which lease it runs under.
const EnvLease = "COMMONS_LEASE"

// settleTime lets a helper such as tee finish after the command that fed it.
const settleTime = time.Second

// drainTime lets a slow reader, such as a pager, take what is left in the pipes of a tail.
const drainTime = time.Minute

// Job is a command and the lease that it needs.
type Job struct {
	Command []string
	Lease   api.LeaseRequest // its Wait may be longer than a server's limit
	Stop    Stop
	Keep    bool // do not release the lease when the command ends by itself
	Tail    int  // how many lines from the end of its output go with the outcome
	Waiting func(why string)
	Tell    func(news string)
}

// Ending is how this process should end after a job.
type Ending struct {
	Status    int
	interrupt interrupt
}

// interrupt says whom a Ctrl-C has yet to end.
type interrupt int

const (
	nobody interrupt = iota
	thisProcess
	// thisGroup includes the shell of a script, which the terminal passed over while the command had it.
	thisGroup
)

// Run runs the job on this process's standard streams. It gives the ending, and
// the cause if that is not the command's own. It takes over the process's
// signals: once the command has started they go to it, and ctx has no say.
// token is c's, for the guard.
func Run(ctx context.Context, c *client.Client, token string, job Job) (Ending, error) {
	interrupts := make(chan os.Signal, 1)
	if !signal.Ignored(os.Interrupt) {
		signal.Notify(interrupts, os.Interrupt)
	}
	ending, err := run(ctx, c, token, job)
	signal.Stop(interrupts)
	if len(interrupts) > 0 && ending.Status != 0 {
		ending.interrupt = thisProcess
	}
	return ending, err
}

func run(ctx context.Context, c *client.Client, token string, job Job) (Ending, error) {
	// Before the lease, so that a mistyped name does not use up a proposal.
	if _, err := exec.LookPath(job.Command[0]); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return Ending{Status: ExitNotFound}, err
	} else if err != nil {
		return Ending{Status: ExitCannotRun}, err
	}
	held, err := acquire(ctx, c, job)
	if err != nil {
		return Ending{Status: ExitStopped}, fault.Within(err, "not started")
	}
	defer held.unlock()
	interrupted := ctx.Err
	ctx = context.WithoutCancel(ctx)
	gateway, err := findWay(ctx, c, token, held.lease)
	defer gateway.close(ctx, c)
	if err == nil {
		err = held.confirm(ctx, job.Command)
	}
	if err := errors.Join(err, interrupted()); err != nil {
		if !held.adopted {
			held.release(ctx, job, api.OutcomeInterrupted, nil, "The command was not started.")
		}
		return Ending{Status: ExitStopped}, fault.Within(err, "not started")
	}

	cmd := exec.Command(job.Command[0], job.Command[1:]...) //nolint:noctx // the user's command, which supervise ends
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(gateway.variables.Apply(os.Environ()), environment(held.lease)...)
	var g *group
	output, err := tailOf(cmd, job.Tail)
	if err == nil {
		g, err = start(cmd, job.Stop, watched{URL: c.URL(), Token: token, Lease: held.lease.ID}, held.period)
	}
	if err != nil {
		held.release(ctx, job, api.OutcomeFailed, new(ExitCannotRun), "The command could not be started.")
		return Ending{Status: ExitCannotRun}, err
	}
	if err := supervise(ctx, held, g, job); err != nil {
		output.drain(settleTime)
		held.release(ctx, job, api.OutcomeInterrupted, nil, strings.TrimSpace("The command was stopped. "+output.markdown(cmd.Env)))
		return Ending{Status: ExitStopped}, fault.Within(err, "stopped")
	}
	output.drain(drainTime)
	if outcome := api.OutcomeDone; !job.Keep {
		if g.status != 0 {
			outcome = api.OutcomeFailed
		}
		held.release(ctx, job, outcome, &g.status, output.markdown(cmd.Env))
	}
	return Ending{g.status, g.interrupt}, nil
}

// supervise returns once nothing of the command is left, with the reason if it had to be stopped.
func supervise(ctx context.Context, held *tenure, g *group, job Job) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	denial := make(chan error, 1)
	go func() { denial <- held.keep(ctx, g.extend) }()
	select {
	case err := <-denial:
		g.end()
		_ = g.close() // the guard has no better reason
		return err
	case <-g.exited:
	}
	// What it left running would go on with no lease, and beyond the reach of a veto.
	if !g.gone(time.Now().Add(settleTime)) {
		g.end()
		job.Tell("ended the processes that the command left behind")
	}
	return g.close()
}

func environment(lease api.Lease) []string {
	proposal := ""
	if lease.Proposal != 0 {
		proposal = strconv.FormatInt(lease.Proposal, 10)
	}
	return []string{
		EnvLease + "=" + strconv.FormatInt(lease.ID, 10),
		"COMMONS_PROPOSAL=" + proposal,
		"COMMONS_RESOURCES=" + strings.Join(lease.Resources, ","),
	}
}
