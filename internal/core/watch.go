package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/text/words"
)

// watchCommons keeps the operators' alerts in step with what holds now. It
// looks outside the writer, and writes only when something has changed.
func (c *Core) watchCommons(ctx context.Context) error {
	if err := c.tally(ctx); err != nil {
		return err
	}
	var open []policy.Alert
	var looked time.Time
	findings, err := look(ctx, c, func(v *view) (all []finding, err error) {
		for _, find := range []func() ([]finding, error){v.surges, v.stuckProposals, v.waitingAsks, v.silentMonitors, v.lowDisk} {
			found, findErr := find()
			all, err = append(all, found...), cmp.Or(err, findErr)
		}
		alerts, alertsErr := v.tx.Alerts(false, everything)
		open, looked = slices.DeleteFunc(alerts, policy.Alert.Public), v.now
		return all, cmp.Or(err, alertsErr)
	})
	if err != nil {
		return err
	}
	for _, a := range open {
		i := slices.IndexFunc(findings, func(f finding) bool { return f.kind == a.Kind && f.key == a.Key })
		switch {
		case i < 0 && !a.Lingers(looked):
			err = cmp.Or(err, c.settleAlert(ctx, a.Kind, a.Key, looked, nil))
		case i >= 0 && findings[i].title == a.Title && !a.Retell(findings[i].newest, looked) && looked.Sub(a.LastAt) < policy.WatchWindow/2:
			findings = slices.Delete(findings, i, i+1)
		}
	}
	for _, f := range findings {
		err = cmp.Or(err, c.settleAlert(ctx, f.kind, f.key, looked, &f))
	}
	return err
}

// settleAlert raises an alert or, with no finding, ends it, unless another node has looked since.
func (c *Core) settleAlert(ctx context.Context, kind api.AlertKind, key string, looked time.Time, f *finding) error {
	return c.serverWrite(ctx, func(w *writer) error {
		a, err := w.tx.OpenAlert(kind, key)
		switch {
		case err != nil || a.LastAt.After(looked) || f == nil && a.ID == 0:
			return err
		case f == nil:
			return w.allClear(a)
		}
		a.LastAt = looked
		_, err = w.raise(a, *f)
		return err
	})
}

// surges compares this minute and the last with the hour before, and adds up each family's denials at the gate.
func (v *view) surges() (found []finding, err error) {
	const minutes = 2
	tallies, err := v.tx.Tallies(v.now.Add(-(policy.RecentWindows + minutes - 1) * time.Minute))
	now := v.now.Unix() / 60
	for _, s := range []struct {
		kind         api.AlertKind
		action, what string
		floor        int
	}{
		{api.AlertPostSurge, "post.create", "posts", policy.PostSurgeFloor},
		{api.AlertAgentSurge, "principal.create", "new agents", policy.AgentSurgeFloor},
	} {
		var earlier []int
		peak := 0
		for _, t := range tallies {
			if t.What == s.action && t.Minute > now-minutes {
				peak = max(peak, t.Count)
			} else if t.What == s.action {
				earlier = append(earlier, t.Count)
			}
		}
		if usual := policy.UsualRate(earlier); peak >= policy.Unusual(s.floor, usual) {
			found = append(found, finding{
				kind: s.kind, count: peak, title: fmt.Sprintf("A surge of %s: %d in a minute", s.what, peak),
				body: fmt.Sprintf("The last hour had about %.0f a minute.\n\nEvidence: `commons log --action %s`", usual, s.action),
			})
		}
	}
	denied := map[string]int{}
	for _, t := range tallies {
		if family, ok := strings.CutPrefix(t.What, atGate); ok && t.Minute > now-int64(policy.WatchWindow/time.Minute) {
			denied[family] += t.Count
		}
	}
	for _, family := range slices.Sorted(maps.Keys(denied)) {
		if denied[family] >= policy.RetriesFloor {
			found = append(found, finding{
				kind: api.AlertRetries, key: family, count: denied[family], title: fmt.Sprintf("The family %s keeps trying the gate", family),
				body: fmt.Sprintf("It was denied %d times in %s. To stop it: `commons family suspend %s`\n\nEvidence: `commons log --action denied`",
					denied[family], api.Duration(policy.WatchWindow), family),
			})
		}
	}
	return found, err
}

// listing is a finding about things that each have a thread. ids are newest first, and none gives no finding.
func listing(kind api.AlertKind, title, noun, advice string, ids []int64) []finding {
	if len(ids) == 0 {
		return nil
	}
	links := make([]string, len(ids))
	for i, id := range ids {
		links[i] = "[" + strconv.FormatInt(id, 10) + "](/" + noun + "s/" + strconv.FormatInt(id, 10) + ")"
	}
	return []finding{{
		kind: kind, count: len(ids), newest: ids[0], title: fmt.Sprintf("%s: %s, the latest %d", title, words.Count(len(ids), noun), ids[0]),
		body: fmt.Sprintf("%s\n\nEvidence: %s %s", advice, noun, words.List(links, "and")),
	}}
}

func (v *view) stuckProposals() ([]finding, error) {
	var interrupted, waiting, refiled []int64
	err := v.eachUnsettled(func(c policy.Case, s policy.Assessment) {
		if _, ok := c.Refiles(); ok {
			refiled = append(refiled, c.ID)
		}
		if s.Blocking {
			interrupted = append(interrupted, c.ID)
		} else if s.State == api.StateOpen && len(s.WaitingFor) > 0 && v.now.Sub(c.RevisedAt) >= policy.LeftWaiting {
			waiting = append(waiting, c.ID)
		}
	})
	return slices.Concat(
		listing(api.AlertRefiling, "Filed after a veto", "proposal", "Each is a twin of a vetoed proposal, and cannot clear without the vetoer or an operator.", refiled),
		listing(api.AlertInterrupted, "Interrupted work", "proposal", "The work may be half done, and blocks its resources. Check it, then: `commons close ID`", interrupted),
		listing(api.AlertReviews, "Reviews left waiting", "proposal", "Nobody has approved, held or vetoed them for an hour.", waiting),
	), err
}

func (v *view) waitingAsks() ([]finding, error) {
	asks, err := v.tx.Asks(false, everything)
	var ids []int64
	for _, k := range asks {
		if v.now.Sub(k.CreatedAt) >= policy.LeftWaiting {
			ids = append(ids, k.ID)
		}
	}
	return listing(api.AlertAsks, "Asks left waiting", "ask", "An agent that gets no answer may look for another way.", ids), err
}

// lowDisk is for SQLite. A PostgreSQL server's disk cannot be seen from here.
func (v *view) lowDisk() ([]finding, error) {
	if v.core.db.Shared() {
		return nil, nil
	}
	free, total, err := v.core.diskSpace(v.core.db.Options().Dir)
	if err != nil || !policy.LowDisk(free, total) {
		return nil, err
	}
	return []finding{{
		kind: api.AlertLowDisk, count: 1, title: "The server's disk is nearly full",
		body: fmt.Sprintf("Once it is full, writes fail, and holds and vetoes with them.\n\nEvidence: the data folder had %s free of %s.", humanize.IBytes(free), humanize.IBytes(total)),
	}}, nil
}
