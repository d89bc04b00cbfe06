package policy

import "time"

const day = 24 * time.Hour

// Soonest gives the first of times that is after now, or zero.
func Soonest(now time.Time, times ...time.Time) time.Time {
	var first time.Time
	for _, t := range times {
		if t.After(now) && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// endsSooner compares two ends, of which zero is never.
func endsSooner(a, b time.Time) bool { return !a.IsZero() && (b.IsZero() || a.Before(b)) }

// firstEnd gives the sooner of two ends, of which zero is never.
func firstEnd(a, b time.Time) time.Time {
	if endsSooner(a, b) {
		return a
	}
	return b
}
