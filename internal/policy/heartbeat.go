package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
)

const leastHeartbeat = 10 * time.Second

// Heartbeat is a promise to keep calling.
type Heartbeat struct {
	Principal  string
	Every      time.Duration
	Resource   string
	PromisedAt time.Time
	MissedAt   time.Time // of the last miss
	SeenAt     time.Time
}

// MayPromise says whether a may promise a heartbeat whose miss counts on a resource, or with "" on the fleet.
func MayPromise(a Actor, every time.Duration, resource string) error {
	switch {
	case a.Human():
		return api.Errorf(api.CodeForbidden, "heartbeats are for agents and monitors").WithHint("Make the call with the token of one.")
	case every != 0 && every < leastHeartbeat:
		return api.Invalid("every", "must be at least %s, or 0", leastHeartbeat)
	case resource == "" && slices.ContainsFunc(a.Scopes(), func(s Scope) bool { return s.Verb == Signal || s.Verb == Use }):
		return nil
	case resource == "":
		return a.needWhole()
	case a.Can(Signal, resource):
		return nil
	}
	return a.Need(Use, resource)
}

// Silent reports whether the promise is broken. Time before the server was up does not count against it.
func (h Heartbeat) Silent(up, now time.Time, grace time.Duration) bool {
	return now.After(later(later(h.SeenAt, h.PromisedAt), up).Add(h.Every + grace))
}

// Counted reports whether its present silence has been counted as a miss.
func (h Heartbeat) Counted() bool { return h.MissedAt.After(later(h.SeenAt, h.PromisedAt)) }
