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

const (
	// settleTime lets a helper such as tee finish after the command that fed it.
	settleTime = time.Second
	// killTime bounds the wait for a process that even KILL does not end.
	killTime = 2 * time.Second
)

// Job is a command and the lease that it needs.
type Job struct {
	Command []string
	Lease   api.LeaseRequest // its Wait may be longer than a server's limit
	Grace   time.Duration    // between TERM and KILL
	Keep    bool             // do not release the lease when the command ends by itself
	Waiting func(why string)
	Tell    func(news string)
}

// Run runs the job on this process's standard streams and gives the status to
// exit with, and the cause if that is not the command's own. It takes over the
// process's signals: once the command has started they go to it, and ctx has no say.
func Run(ctx context.Context, c *client.Client, job Job) (int, error) {
	// Before the lease, so that a mistyped name does not use up a proposal.
	if _, err := exec.LookPath(job.Command[0]); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return ExitNotFound, err
	} else if err != nil {
		return ExitCannotRun, err
	}
	held, err := acquire(ctx, c, job)
	if err != nil {
		return ExitStopped, fault.Within(err, "not started")
	}
	defer held.unlock()
	interrupted := ctx.Err
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(held.confirm(ctx, job.Command), interrupted()); err != nil {
		if !held.adopted {
			held.release(ctx, job, api.OutcomeInterrupted, nil, "The command was not started.")
		}
		return ExitStopped, fault.Within(err, "not started")
	}

	cmd := exec.Command(job.Command[0], job.Command[1:]...) //nolint:noctx // the user's command, which supervise ends
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), environment(held.lease)...)
	g, err := start(cmd, job.Grace)
	if err != nil {
		held.release(ctx, job, api.OutcomeFailed, new(ExitCannotRun), "The command could not be started.")
		return ExitCannotRun, err
	}
	if err := supervise(ctx, held, g, job); err != nil {
		held.release(ctx, job, api.OutcomeInterrupted, nil, "The command was stopped.")
		return ExitStopped, fault.Within(err, "stopped")
	}
	if outcome := api.OutcomeDone; !job.Keep {
		if g.status != 0 {
			outcome = api.OutcomeFailed
		}
		held.release(ctx, job, outcome, &g.status, "")
	}
	return g.status, nil
}

// supervise returns once nothing of the command is left, with the reason if it had to stop it.
func supervise(ctx context.Context, held *tenure, g *group, job Job) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer g.close()
	denial := make(chan error, 1)
	go func() { denial <- held.keep(ctx) }()
	select {
	case err := <-denial:
		end(g, job.Grace)
		return err
	case <-g.exited:
	}
	// What it left running would go on with no lease, and beyond the reach of a veto.
	if !gone(g, settleTime) {
		end(g, job.Grace)
		job.Tell("ended the processes that the command left behind")
	}
	return nil
}

func end(g *group, grace time.Duration) {
	g.terminate()
	if !gone(g, grace) {
		g.kill()
		gone(g, killTime)
	}
}

// gone polls, since no system tells when the last member of a group has left.
func gone(g *group, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); g.alive(); time.Sleep(5 * time.Millisecond) {
		if !time.Now().Before(deadline) {
			return false
		}
	}
	return true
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
