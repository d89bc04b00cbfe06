// Package space owns the life of a space: its operations, closing, wiping and retention.
//
// It is the highest feature, and no other knows it. Who is a member, and what that keeps apart, is in policy.
package space

import (
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/moderation"
)

// Feature gives the operations on spaces, and the timed work that closes and erases.
func Feature(scrubber *moderation.Scrubber) engine.Feature {
	e := eraser{scrubber}
	return engine.Feature{
		Operations: []engine.Operation{createSpace, updateSpace, listSpaces, getSpace, closeSpace, wipeSpace},
		FollowUps:  []engine.FollowUp{tidy},
		Chores: []engine.Chore{
			{Every: time.Second, Run: engine.Sweep(expired, closeExpired)},
			{Every: time.Second, Run: e.wipeAll},
			{Every: time.Minute, Run: e.retainAll},
		},
	}
}
