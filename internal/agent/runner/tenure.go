package runner

import (
	"context"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/agent/fault"
)

const (
	// longestWatch bounds how long a connection that died in silence hides a denial.
	longestWatch = 20 * time.Second
	replyTime    = 5 * time.Second
	pace         = 100 * time.Millisecond
	retryPause   = 500 * time.Millisecond
)

// tenure is a lease as this process knows it.
type tenure struct {
	client  *client.Client
	lease   api.Lease
	ttl     api.Duration
	stop    Stop
	adopted bool // the caller held it before this run
	nested  bool // an enclosing run owns it
	unlock  func()

	// These are on the monotonic clock, as ours and the server's may disagree.
	renewAt time.Time
	period  period
}

// confirm is the last check before the command starts.
func (t *tenure) confirm(ctx context.Context, command []string) error {
	// Again, for the proposal could have been amended until it was leased.
	if !t.nested {
		if err := checkApproved(ctx, t.client, t.lease.Proposal, command); err != nil {
			return err
		}
	}
	asked := time.Now()
	lease, err := client.Call(ctx, t.client, api.WatchLease, api.WatchRequest{ID: t.lease.ID})
	t.schedule(asked, lease)
	return err
}

// schedule counts from when the server was asked, so that a slow reply makes us stop early, never late.
func (t *tenure) schedule(asked time.Time, lease api.Lease) {
	t.period = t.stop.period(asked, lease.Remaining.Std())
	t.renewAt = asked.Add(lease.Remaining.Std() / 3)
}

// keep renews the lease until the gate denies it or it is about to lapse, and gives the reason.
func (t *tenure) keep(ctx context.Context, extend func(period)) error {
	var trouble error
	for ctx.Err() == nil && time.Now().Before(t.period.StopAt) {
		turn, cancel := context.WithDeadline(ctx, t.period.StopAt)
		denial, failure := t.turn(turn)
		extend(t.period)
		pause := pace
		if turn.Err() == nil {
			trouble = failure
		}
		if failure != nil {
			pause = min(retryPause, max(time.Until(t.period.StopAt)/4, pace))
		}
		if denial == nil {
			_ = await.Sleep(turn, pause) // the loop's condition sees why it was cut short
		}
		cancel()
		if denial != nil {
			return denial
		}
	}
	if trouble != nil {
		return fault.Within(trouble, "lease %d lapsed", t.lease.ID)
	}
	return api.Errorf(api.CodeLeaseEnded, "lease %d lapsed: it reached its longest tenure, or the server did not renew it in time", t.lease.ID).
		WithHint("The work may be half done. Check it before you run the command again.")
}

// turn watches the gate, and renews only after a yes: a held lease can be
// renewed, so a renewal alone says nothing about whether work may go on.
func (t *tenure) turn(ctx context.Context) (denial, failure error) {
	once := []client.Option{client.WithRetries(0), client.WithTimeout(replyTime)}
	wait := min(max(time.Until(t.renewAt), 0), longestWatch).Round(time.Millisecond)
	_, err := client.Call(ctx, t.client, api.WatchLease, api.WatchRequest{ID: t.lease.ID, Wait: api.Duration(wait)}, once...)
	if err != nil && ctx.Err() == nil && !await.Passing(err) {
		return err, nil
	}
	if err != nil || time.Until(t.renewAt) > time.Millisecond {
		return nil, err
	}
	asked := time.Now()
	lease, err := client.Call(ctx, t.client, api.RenewLease, api.RenewRequest{ID: t.lease.ID, TTL: t.ttl}, once...)
	if err != nil {
		t.renewAt = asked.Add(time.Until(t.period.StopAt) / 3)
		return nil, err
	}
	t.schedule(asked, lease)
	if !lease.ExpiresAt.Before(lease.Deadline) {
		t.renewAt = t.period.StopAt // no renewal would add anything
	}
	return nil, nil
}

// release records the outcome, or says how to if the server cannot be told.
func (t *tenure) release(ctx context.Context, job Job, outcome api.Outcome, status *int, reason string) {
	if t.nested {
		return
	}
	in := api.ReleaseRequest{ID: t.lease.ID, Outcome: outcome, ExitCode: status, Reason: reason}
	_, err := client.Call(ctx, t.client, api.ReleaseLease, in, client.WithTimeout(replyTime), client.WithRetries(retriesFor(outcome)))
	if code := api.CodeOf(err); reason != "" && (code == api.CodeSecretDetected || code == api.CodeTooLarge) {
		job.Tell(fmt.Sprintf("the output was not attached: %v", err))
		t.release(ctx, job, outcome, status, "")
		return
	}
	// Stopped work needs no report: once its lease has ended, it is on record as interrupted.
	if err == nil || outcome == api.OutcomeInterrupted {
		return
	}
	job.Tell(fmt.Sprintf("the outcome was not recorded: %v", err))
	if await.Passing(err) {
		job.Tell(fmt.Sprintf("record it with: commons lease release %d --outcome %s", t.lease.ID, outcome))
	}
}

// retriesFor lets a real outcome outlast a server's restart.
func retriesFor(outcome api.Outcome) int {
	if outcome == api.OutcomeInterrupted {
		return 1
	}
	return 6
}
