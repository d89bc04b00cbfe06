package policy_test

import (
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func TestWhenAnEventIsSetAside(t *testing.T) {
	const never = 100
	for status, want := range map[int]int{400: 3, 413: 3, 422: 3, 401: 10, 403: 10, 404: 10, 0: never, 302: never, 408: never, 429: never, 500: never} {
		h, tries, now := policy.Webhook{}, 0, time.Unix(0, 0)
		for ; h.Sent == 0 && tries < never; tries++ {
			if h = h.Failed(7, "", policy.Failure{Status: status}, now); h.RetryAt.Sub(now) > 5*time.Minute {
				t.Fatalf("%d: the next try is at %s", status, h.RetryAt)
			}
		}
		if told := h.Lost(now) == 7 || h.Down(); tries != want || !told {
			t.Errorf("%d: %d tries, want %d; operators are told: %t", status, tries, want, told)
		}
	}
}

func TestTheAlertOfALostEventEnds(t *testing.T) {
	now := time.Unix(0, 0)
	later := now.Add(time.Hour)
	refuse := func(h policy.Webhook, id int64, alert api.AlertKind, at time.Time) policy.Webhook {
		for range 3 {
			h = h.Failed(id, alert, policy.Failure{Status: 400}, at)
		}
		return h
	}
	h := refuse(policy.Webhook{}, 7, "", now)
	if h.Lost(later) != 7 || h.Took(8).Lost(now) != 7 || h.Took(8).Lost(later) != 0 {
		t.Errorf("it must last an hour, and until a delivery: %+v", h)
	}
	if h = refuse(h.Took(8), 9, api.AlertWebhook, later); h.Sent != 9 || h.Lost(later) != 0 {
		t.Errorf("a refused all-clear must not open it again: %+v", h)
	}
}
