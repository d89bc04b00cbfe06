package scan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/words"
)

// The terminal and the page say the same, in these words.

func count(n int, noun string) string {
	if n == 1 {
		return words.Count(n, noun)
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") }

// Verdict is the result in one line.
func (r Report) Verdict() string {
	switch {
	case len(r.Findings) > 0:
		return count(len(r.Findings), "finding") + " in " + count(r.Requests, "request")
	case r.Requests == 0:
		return "Nothing was checked"
	case len(r.Warnings) > 0:
		return "Nothing was found in " + count(r.Requests, "request") + ", but see the warnings"
	}
	return "Nothing was found in " + count(r.Requests, "request")
}

// Limits goes with a report that has no findings.
const Limits = "The scan looks for clients that pass messages as files or names, for new writes, and for probing. It cannot see what is in a request's body or in a tunnel."

// Read says what was read.
func (r Report) Read() string {
	var formats []string
	for _, f := range r.Files {
		if f.Format != "" && !slices.Contains(formats, string(f.Format)) {
			formats = append(formats, string(f.Format))
		}
	}
	source := count(len(r.Files), "file")
	if len(r.Files) == 1 {
		source = r.Files[0].Name
	}
	text := "Read " + count(r.Lines, "line") + " of " + source
	if r.Requests > 0 {
		slices.Sort(formats)
		text += fmt.Sprintf(" (%s), from %s to %s", strings.Join(formats, "; "), when(r.From), when(r.Until))
	}
	if other := r.Lines - r.Requests - r.Skipped; other > 0 {
		text += ". Passed over " + count(other, "line") + " with no request, or with one that another line has"
	}
	return text + "."
}

// SkippedText counts the lines that could not be read.
func (r Report) SkippedText() string {
	if r.Skipped > len(r.FirstSkipped) {
		return "Skipped " + count(r.Skipped, "line") + " that could not be read, starting with:"
	}
	return "Skipped " + count(r.Skipped, "line") + " that could not be read:"
}

// Moment is a line of the timeline.
type Moment struct {
	At      time.Time
	Finding int // its number, or 0
	What    string
}

// Timeline gives what happened in order, for the first n findings.
func (r Report) Timeline(n int) []Moment {
	moments := []Moment{{r.From, 0, "The logs begin"}}
	for i, f := range r.Findings[:min(n, len(r.Findings))] {
		moments = append(moments,
			Moment{f.BeganAt, i + 1, "begins at " + words.Excerpt(detect.Where(f), 100)},
			Moment{f.NoticedAt, i + 1, "could have been noticed"},
			Moment{f.LastAt, i + 1, "is last seen, after " + count(f.Requests, "request")})
	}
	moments = append(moments, Moment{r.Until, 0, "The logs end"})
	slices.SortStableFunc(moments, func(a, b Moment) int { return a.At.Compare(b.At) })
	return moments
}

// Who names the first few that took part.
func Who(f api.Finding) string {
	const most = 4
	var names []string
	for _, p := range f.Participants[:min(most, len(f.Participants))] {
		names = append(names, words.Excerpt(p.Client, 80))
	}
	if f.Clients > len(names) {
		names = append(names, humanize.Comma(int64(f.Clients-len(names)))+" more")
	}
	return words.List(names, "and")
}

func peak(f api.Finding) (most int) {
	for _, s := range f.Timeline {
		most = max(most, s.Requests)
	}
	return most
}

// Pace says how many requests a finding has, and how fast they came.
func Pace(f api.Finding) string {
	if len(f.Timeline) == 0 {
		return count(f.Requests, "request")
	}
	width := api.Duration(f.Timeline[0].Until.Sub(f.Timeline[0].From))
	return fmt.Sprintf("%s, at most %s in %s", count(f.Requests, "request"), humanize.Comma(int64(peak(f))), width)
}

// Bars draws a finding's requests over time, for a terminal.
func Bars(f api.Finding) string {
	levels, most := []rune("·▁▂▃▄▅▆▇█"), max(peak(f), 1)
	var bars []rune
	for _, s := range f.Timeline {
		bars = append(bars, levels[(s.Requests*(len(levels)-1)+most-1)/most])
	}
	return string(bars)
}

// Ends gives the first n of a finding's samples and the last n, or all if they are no more.
func Ends(f api.Finding, n int) (first, last []api.Sample) {
	if len(f.Samples) <= 2*n {
		return f.Samples, nil
	}
	return f.Samples[:n], f.Samples[len(f.Samples)-n:]
}
