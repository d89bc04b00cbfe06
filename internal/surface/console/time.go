package console

import (
	"fmt"
	"html/template"
	"time"
)

func timeTag(t time.Time, words string) template.HTML {
	t = t.UTC()
	return template.HTML(`<time datetime="` + t.Format(time.RFC3339) + `" title="` + t.Format(time.DateTime) + ` UTC">` + words + "</time>") //nolint:gosec // Only digits and our words.
}

// relative says how far a time is from now, to the nearest unit.
func relative(t, now time.Time) string {
	const day = 24 * time.Hour
	var span string
	d := now.Sub(t).Abs()
	switch {
	case d < time.Minute && !t.After(now):
		return "just now"
	case d.Round(time.Second) < time.Minute:
		span = fmt.Sprintf("%ds", max(1, d.Round(time.Second)/time.Second))
	case d.Round(time.Minute) < time.Hour:
		span = fmt.Sprintf("%dm", d.Round(time.Minute)/time.Minute)
	case d.Round(time.Hour) < 2*day:
		span = fmt.Sprintf("%dh", d.Round(time.Hour)/time.Hour)
	case d < 31*day:
		span = fmt.Sprintf("%dd", d.Round(day)/day)
	default:
		return t.UTC().Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

// onTheClock gives the time of day, and the day unless it is today or relative gives it.
func onTheClock(t, now time.Time) string {
	t, now = t.UTC(), now.UTC()
	if t.Format(time.DateOnly) == now.Format(time.DateOnly) || now.Sub(t).Abs() >= 31*24*time.Hour {
		return t.Format("15:04 UTC")
	}
	return t.Format("2 Jan 15:04 UTC")
}
