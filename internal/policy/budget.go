package policy

import (
	"cmp"
	"slices"
	"time"

	"example.org/commons/api"
)

// Budget says what a call counts against. Each is counted apart, so that an
// agent that has used one up can still stop something, renew, or let go. The zero value is none.
type Budget int

const (
	_ Budget = iota
	// ForReading is not counted, and so is only for what never reaches the writer.
	ForReading
	// ForTalk is for words that others will read.
	ForTalk
	// ForStops is for stops and calls for help.
	ForStops
	// ForRenewals keeps leases alive.
	ForRenewals
	// ForFleets is for what one caller does for many, such as spawning and signals.
	ForFleets
	// ForOnceOnly is for what can succeed only once for each thing that exists, such as a release or a join.
	ForOnceOnly
	// ForChanges is for every other write.
	ForChanges
)

var budgetWords = map[Budget]string{
	ForReading: "reading", ForTalk: "talk", ForStops: "stops", ForRenewals: "renewals",
	ForFleets: "fleet work", ForOnceOnly: "once-only acts", ForChanges: "changes",
}

// String names the budget, or is empty for a value that is not valid.
func (b Budget) String() string { return budgetWords[b] }

// Payer is whose budget a call uses.
type Payer struct {
	Name, Cohort, Space string
	Person              bool
	SpacePosts          int // the space's own limit for a minute, if it has one
}

// Payer gives the actor as the payer of its own calls.
func (a Actor) Payer() Payer {
	p := &a.Lineage[0]
	return Payer{Name: p.Name, Cohort: p.Cohort, Space: p.Space.Name, Person: a.Human(), SpacePosts: p.Space.Limits.PostsPerMinute}
}

// Allowance is a number of calls a minute, all of which may come at once.
type Allowance struct {
	Budget    Budget
	Of        string // whom it counts
	Limit     string // the setting that it follows from
	PerMinute int
	Fruitless bool // it counts only calls that are refused, are replays, or change nothing
}

// Allowances gives all that a call counts against. People are not counted.
func (l Limits) Allowances(b Budget, p Payer) []Allowance {
	const posts, familyPosts, stops = "posts_per_minute", "family_posts_per_minute", "stops_per_minute"
	if p.Person {
		return nil
	}
	fruitless := Allowance{b, p.Name, posts, l.PostsPerMinute, true}
	var all []Allowance
	switch b {
	case ForTalk:
		all = []Allowance{{b, p.Name, posts, l.PostsPerMinute, false}, {b, p.Cohort, familyPosts, l.FamilyPostsPerMinute, false}}
		if p.Space != "" { // its limit takes the place of its families'
			all[1] = Allowance{b, "the space " + p.Space, "posts_per_minute of the space", cmp.Or(p.SpacePosts, l.FamilyPostsPerMinute), false}
		}
	case ForStops:
		all = []Allowance{{b, p.Name, stops, l.StopsPerMinute, false}}
	case ForRenewals:
		all = []Allowance{{b, p.Name, stops, 10 * l.StopsPerMinute, false}}
	case ForFleets:
		all = []Allowance{{b, p.Name, familyPosts, l.FamilyPostsPerMinute, false}, fruitless}
	case ForOnceOnly:
		all = []Allowance{fruitless}
	default:
		all = []Allowance{{b, p.Name, posts, 2 * l.PostsPerMinute, false}}
	}
	return slices.DeleteFunc(all, func(a Allowance) bool { return a.PerMinute == 0 })
}

// Spent is the refusal of a call for which there will be room after a wait.
func (a Allowance) Spent(wait time.Duration) error {
	calls := "calls"
	if a.Fruitless {
		calls = "calls that change nothing"
	}
	e := TooFast(api.CodeTooFast, wait, "%s has used its budget for %s: %d %s a minute, by the limit %s", a.Of, a.Budget, a.PerMinute, calls, a.Limit)
	if a.Budget == ForTalk {
		return e
	}
	return e.WithHint("Wait %s. Refused calls count too.", e.RetryAfter)
}

// Turn gives whose turn the payer's urgent calls take.
func (p Payer) Turn() string {
	if p.Space != "" {
		return p.Space + "."
	}
	return p.Cohort
}
