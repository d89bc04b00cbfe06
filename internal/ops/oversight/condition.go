package oversight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

const surgeMinutes = 2

// surges compares this minute and the last with the hour before, in each space and outside them.
func surges(v *engine.View) (found []condition, err error) {
	tallies, err := v.Tx.Tallies(v.Now.Add(-(policy.RecentWindows + surgeMinutes - 1) * time.Minute))
	bySpace := map[string][]store.Tally{}
	for _, t := range tallies {
		bySpace[t.Space] = append(bySpace[t.Space], t)
	}
	for _, space := range slices.Sorted(maps.Keys(bySpace)) {
		found = append(found, surgesIn(space, bySpace[space], v.Now)...)
	}
	return found, err
}

// inSpace continues a title.
func inSpace(space string) string {
	if space == "" {
		return ""
	}
	return " in " + space
}

func surgesIn(space string, tallies []store.Tally, now time.Time) (found []condition) {
	for _, s := range []struct {
		kind                 api.AlertKind
		action, except, what string
		floor                int
	}{
		{api.AlertPostSurge, event.Action(&event.PostCreated{}), "", "posts", policy.PostSurgeFloor},
		{api.AlertAgentSurge, event.Action(&event.PrincipalCreated{}), plannedJoins, "new agents", policy.AgentSurgeFloor},
	} {
		var earlier []int
		peak := 0
		for minute, count := range perMinute(tallies, s.action, s.except) {
			if minute > minuteOf(now)-surgeMinutes {
				peak = max(peak, count)
			} else {
				earlier = append(earlier, count)
			}
		}
		if usual := policy.UsualRate(earlier); peak >= policy.Unusual(s.floor, usual) {
			found = append(found, condition{
				kind: s.kind, key: space, space: space, count: peak, title: fmt.Sprintf("A surge of %s%s: %d in a minute", s.what, inSpace(space), peak),
				body: fmt.Sprintf("The last hour had about %.0f a minute.", usual),
			})
		}
	}
	return found
}

// perMinute gives one tally less another.
func perMinute(tallies []store.Tally, what, except string) map[int64]int {
	counts := map[int64]int{}
	for _, t := range tallies {
		switch t.What {
		case what:
			counts[t.Minute] += t.Count
		case except:
			counts[t.Minute] -= t.Count
		}
	}
	return counts
}

// retries adds up each family's denials at the gate.
func retries(v *engine.View) (found []condition, err error) {
	tallies, err := v.Tx.Tallies(v.Now.Add(time.Minute - policy.WatchWindow))
	if err != nil {
		return nil, err
	}
	denied, spaces := map[string]int{}, map[string]string{}
	for _, t := range tallies {
		if family, ok := strings.CutPrefix(t.What, atGate); ok {
			denied[family] += t.Count
			spaces[family] = t.Space
		}
	}
	for _, family := range slices.Sorted(maps.Keys(denied)) {
		if denied[family] < policy.RetriesFloor {
			continue
		}
		found = append(found, condition{
			kind: api.AlertRetries, key: family, space: spaces[family], count: denied[family], title: fmt.Sprintf("The family %s keeps trying the gate", family),
			body: fmt.Sprintf("It was denied %d times in %s. Suspending the family stops it.", denied[family], api.Duration(policy.WatchWindow)),
		})
	}
	return found, nil
}

// listed names an alert that lists proposals or asks.
type listed struct {
	kind  api.AlertKind
	space string
}

// listings has the ids that each such alert lists.
type listings map[listed][]int64

func (all listings) add(kind api.AlertKind, space string, id int64) {
	all[listed{kind, space}] = append(all[listed{kind, space}], id)
}

// conditions gives the condition of a kind in each space.
func (all listings) conditions(kind api.AlertKind, title, noun, advice string) (found []condition) {
	for of, ids := range all {
		if of.kind != kind {
			continue
		}
		slices.SortFunc(ids, func(a, b int64) int { return cmp.Compare(b, a) })
		numbers := make([]string, len(ids))
		for i, id := range ids {
			numbers[i] = strconv.FormatInt(id, 10)
		}
		found = append(found, condition{
			kind: kind, key: of.space, space: of.space, count: len(ids), newest: ids[0], lists: ids[:min(len(ids), engine.UsualPage)],
			title: fmt.Sprintf("%s%s: %s, the latest %d", title, inSpace(of.space), words.Count(len(ids), noun), ids[0]),
			body:  fmt.Sprintf("%s This concerns %s %s.", advice, noun, words.List(numbers, "and")),
		})
	}
	slices.SortFunc(found, func(a, b condition) int { return strings.Compare(a.space, b.space) })
	return found
}

func stuckProposals(v *engine.View) ([]condition, error) {
	all := listings{}
	err := govern.EachUnsettled(v, func(c policy.Case, s policy.Assessment) {
		for _, kind := range c.Alerts(s) {
			all.add(kind, c.Space, c.ID)
		}
	})
	return slices.Concat(
		all.conditions(api.AlertRefiling, "Filed after a veto", "proposal", "Each is a twin of a vetoed proposal, and cannot clear without the vetoer or an operator."),
		all.conditions(api.AlertInterrupted, "Interrupted work", "proposal", "The work may be half done, and blocks its resources. Check how far it got, and then close its proposal."),
		all.conditions(api.AlertReviews, "Reviews left waiting", "proposal", "Nobody has approved, held or vetoed them for an hour."),
	), err
}

func waitingAsks(v *engine.View) ([]condition, error) {
	spaces, err := v.Tx.SpaceNames()
	if err != nil {
		return nil, err
	}
	asks, err := v.Tx.Asks(false, engine.Everything)
	all := listings{}
	for _, k := range asks {
		if k.LeftWaiting(v.Now) {
			all.add(api.AlertAsks, spaces.Of(k.Asker), k.ID)
		}
	}
	return all.conditions(api.AlertAsks, "Asks left waiting", "ask", "An agent that gets no answer may look for another way."), err
}

func lowDisk(v *engine.View) ([]condition, error) {
	disk := v.Engine.DatabaseDisk()
	if disk.Total == 0 || !policy.LowDisk(disk.Free, disk.Total) {
		return nil, nil
	}
	return []condition{{
		kind: api.AlertLowDisk, count: 1, title: "The server's disk is nearly full",
		body: fmt.Sprintf("As it fills, uploads are refused, and then all but people's stops.\n\nEvidence: the data folder had %s free of %s.",
			humanize.IBytes(disk.Free), humanize.IBytes(disk.Total)),
	}}, nil
}
