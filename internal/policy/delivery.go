package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
)

const (
	slackPace         = time.Second
	longestPause      = 5 * time.Minute // after a failure
	longestRetryAfter = time.Hour
	fewTries          = 3
	manyTries         = 10 // which take about nine minutes
	setAsideKept      = 20
	setAsideToldFor   = time.Hour
)

// Failure is a try at which an endpoint did not take an event.
type Failure struct {
	Why        string // with no part of the URL but its host
	Status     int    // 0 if it gave no answer
	RetryAfter time.Duration
}

// tries is how often an event may fail so before it is set aside, or 0 for any number of times.
func (f Failure) tries() int {
	switch {
	case f.Status/100 != 4, f.Status == 408, f.Status == 410, f.Status == 429:
		return 0
	case f.Status == 400, f.Status == 413, f.Status == 422: // the fault is in the message
		return fewTries
	}
	// A 403 or a 404 is mostly the endpoint's own, and passes. But a firewall may also give one for an agent's words.
	return manyTries
}

// Pace is the least time between two messages to the webhook's URL.
func (h Webhook) Pace() time.Duration {
	if h.Format == api.FormatSlack {
		return slackPace
	}
	return 0
}

// Ready reports whether a node may send to the webhook now. Those among all that share a paced URL take turns.
func (h Webhook) Ready(all []Webhook, now time.Time) bool {
	busy := slices.ContainsFunc(all, func(other Webhook) bool {
		return (other.ID == h.ID || h.Pace() > 0 && other.URL == h.URL) && now.Before(other.BusyUntil)
	})
	return !h.Gone && !busy && (h.Testing != 0 || !now.Before(h.RetryAt))
}

// Took gives the webhook after it has taken an event.
func (h Webhook) Took(id int64) Webhook {
	h.Delivered, h.RetryAt = id, time.Time{}
	h.Failures, h.Refusals, h.LastError = 0, 0, ""
	if id >= h.Testing {
		h.Testing = 0
	}
	return h
}

// Failed gives the webhook after a failed try at an event, which may be of an alert.
func (h Webhook) Failed(id int64, alert api.AlertKind, f Failure, now time.Time) Webhook {
	h.Failures, h.LastError, h.Gone, h.Testing = h.Failures+1, f.Why, f.Status == 410, 0
	h.BusyUntil = now.Add(max(h.Pace(), min(f.RetryAfter, longestRetryAfter)))
	if f.tries() == 0 {
		h.RetryAt = now.Add(pauseAfter(h.Failures))
		return h
	}
	if h.Refusals++; h.Refusals < f.tries() {
		h.RetryAt = now.Add(pauseAfter(h.Refusals))
		return h
	}
	h.Sent, h.Refusals, h.RetryAt = max(h.Sent, id), 0, time.Time{}
	if alert != api.AlertWebhook { // or each refused all-clear would open the next alert
		h.SetAside = append(slices.Clone(h.SetAside[max(0, len(h.SetAside)+1-setAsideKept):]), id)
		h.SetAsideAt = now
	}
	return h
}

func pauseAfter(failures int) time.Duration {
	return min(time.Second<<min(failures-1, 10), longestPause)
}

// Lost gives the latest event that was set aside, while operators should hear of it:
// for an hour, and until the endpoint has taken a later one. Otherwise it gives 0.
func (h Webhook) Lost(now time.Time) int64 {
	if len(h.SetAside) == 0 {
		return 0
	}
	last := h.SetAside[len(h.SetAside)-1]
	if h.Delivered > last && now.Sub(h.SetAsideAt) >= setAsideToldFor {
		return 0
	}
	return last
}

// Down reports whether the endpoint has failed for so long that operators should hear.
func (h Webhook) Down() bool { return h.Failures >= manyTries }

// MayTest refuses a sample for an endpoint that gets nothing more.
func (h Webhook) MayTest() error {
	if h.Gone {
		return api.Errorf(api.CodeConflict, "webhook %d answered that it is gone, and gets nothing more", h.ID).WithHint("Delete it, and create another.")
	}
	return nil
}
