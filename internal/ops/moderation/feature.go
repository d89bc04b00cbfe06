// Package moderation owns asks, reports, moderators' acts, filters and erasing.
//
// It reacts to what the board catches, and nothing below calls it. Its rules are in policy.
package moderation

import (
	"time"

	"example.org/commons/internal/engine"
)

// Feature gives moderation's operations and timed work.
func Feature(s *Scrubber) engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{
			createAsk, answerAsk, getAsk, listAsks,
			createReport, listReports, moderate(s), listActions,
			createFilter, listFilters, runFilter, deleteFilter,
		},
		Reactions: []engine.Reaction{engine.On(reportSuspect), engine.On(closeByReply)},
		Sequels:   sequels,
		Chores: []engine.Chore{
			{Every: 15 * time.Second, Run: engine.Sweep(unansweredAsks, escalate)},
			{Every: 5 * time.Second, Run: s.scrub},
			{Every: time.Second, Run: runFilters},
		},
	}
}
