// Package await waits longer than a server holds one request, by asking again.
// Once the server has answered, a wait outlasts its restart. The package
// decides nothing and prints nothing.
package await

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Forever is a deadline that never comes.
var Forever = time.Now().AddDate(100, 0, 0)

const (
	// longestPoll is under the idle timeout of the usual proxies.
	longestPoll = 25 * time.Second
	// pace keeps a server that answers at once from being asked in a tight loop.
	pace = 250 * time.Millisecond
)

// Passing reports whether err says nothing of the question, so that asking again may help.
func Passing(err error) bool {
	problem, ok := errors.AsType[*api.Error](err)
	return ok && (problem.Status >= http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests)
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// poll asks until the answer is settled or the deadline has passed, and gives
// the last answer. The first question does not wait, so that the caller can say
// at once what it waits for, and a wrong address fails at once.
func poll[T any](ctx context.Context, deadline time.Time, ask func(wait api.Duration) (answer T, settled bool, err error)) (T, error) {
	answer, settled, err := ask(0)
	if Passing(err) {
		return answer, err
	}
	for next := time.Now(); (!settled || Passing(err)) && time.Now().Before(deadline); {
		if err := Sleep(ctx, time.Until(next)); err != nil {
			return answer, err
		}
		next = time.Now().Add(pace)
		answer, settled, err = ask(api.Duration(min(max(time.Until(deadline), 0), longestPoll).Round(time.Millisecond)))
	}
	return answer, err
}

// Pending reports whether a proposal in this state has yet to clear or end.
func Pending(s api.State) bool { return s == api.StateOpen || s == api.StateHeld }

// Proposal waits while a proposal is pending, and tells why.
func Proposal(ctx context.Context, c *client.Client, id int64, deadline time.Time, tell func(string)) (api.Proposal, error) {
	return poll(ctx, deadline, func(wait api.Duration) (api.Proposal, bool, error) {
		p, err := client.Call(ctx, c, api.GetProposal, api.ProposalRequest{ID: id, Wait: wait})
		if Pending(p.State) && time.Now().Before(deadline) {
			tell(p.Summary)
		}
		return p, !Pending(p.State), err
	})
}

// Lease takes a lease, waiting out whatever can end without the caller's doing, and tells why.
func Lease(ctx context.Context, c *client.Client, in api.LeaseRequest, deadline time.Time, tell func(string)) (api.Lease, error) {
	if in.Proposal != 0 && time.Now().Before(deadline) {
		p, err := Proposal(ctx, c, in.Proposal, deadline, tell)
		if err != nil {
			return api.Lease{}, err
		}
		if p.State.Ended() {
			deadline = time.Time{}
		}
	}
	return poll(ctx, deadline, func(wait api.Duration) (api.Lease, bool, error) {
		in.Wait = wait
		lease, err := client.Call(ctx, c, api.TakeLease, in)
		problem, ok := errors.AsType[*api.Error](err)
		if !ok || !mayEnd(problem.Code) {
			return lease, true, err
		}
		if time.Now().Before(deadline) {
			tell(problem.Detail)
		}
		return lease, false, err
	})
}

func mayEnd(code api.Code) bool {
	return code == api.CodeLeased || code == api.CodeHeld || code == api.CodeNotCleared || code == api.CodeBlocked || code == api.CodeFrozen
}

// Inbox waits for an item.
func Inbox(ctx context.Context, c *client.Client, in api.InboxRequest, deadline time.Time) (api.Inbox, error) {
	return poll(ctx, deadline, func(wait api.Duration) (api.Inbox, bool, error) {
		in.Wait = wait
		inbox, err := client.Call(ctx, c, api.GetInbox, in)
		return inbox, err != nil || len(inbox.Items) > 0, err
	})
}

// Denial waits for the gate to turn against a lease, and gives its reason. A
// server that cannot be asked counts as a no.
func Denial(ctx context.Context, c *client.Client, lease int64) error {
	for {
		if _, err := client.Call(ctx, c, api.WatchLease, api.WatchRequest{ID: lease, Wait: api.Duration(longestPoll)}); err != nil {
			return err
		}
		if err := Sleep(ctx, pace); err != nil {
			return err
		}
	}
}

// Events hands over each event after in.Cursor as it comes, until ctx ends or each fails.
func Events(ctx context.Context, c *client.Client, in api.LogRequest, each func(api.Event) error) error {
	_, err := poll(ctx, Forever, func(wait api.Duration) (api.None, bool, error) {
		for in.Wait = wait; ; in.Wait = 0 {
			list, err := client.Call(ctx, c, api.ListEvents, in)
			if err != nil || len(list.Events) == 0 {
				return api.None{}, err != nil, err
			}
			for _, event := range list.Events {
				if err := each(event); err != nil {
					return api.None{}, true, err
				}
				in.Cursor = strconv.FormatInt(event.ID, 10)
			}
		}
	})
	return err
}
