package oversight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/identity"
	"example.org/commons/internal/ops/task"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

const (
	agentsInView = 20
	itemsOfWork  = 10
)

// getWork shows what agents are doing. It tells only of what the caller can read anyway.
var getWork = &engine.Op[api.WorkRequest, api.WorkList, []string]{
	Route: api.GetWork, Access: policy.ByAncestry, Budget: policy.ForReading, BySpace: true,
	Authorize: func(v *engine.View, in api.WorkRequest) ([]string, error) {
		if strings.TrimSpace(in.Name) == "" {
			return overseen(v)
		}
		l, err := identity.Named(v, "name", in.Name)
		if err != nil {
			return nil, err
		}
		return []string{l.Name()}, policy.MayOversee(v.Actor, l)
	},
	Show: func(v *engine.View, in api.WorkRequest, names []string) (out api.WorkList, err error) {
		limit := cmp.Or(in.Limit, agentsInView)
		out.More = len(names) > limit
		out.Agents, err = engine.Each(names[:min(len(names), limit)], func(name string) (api.Work, error) { return workOf(v, name) })
		return out, err
	},
}

// overseen names the caller's agents that called last, and one more if there is one.
func overseen(v *engine.View) (names []string, err error) {
	below := ""
	space, noPurview := v.Actor.Purview()
	if noPurview != nil {
		below = v.Actor.Name()
	}
	candidates, err := v.Tx.LastToCall(below, space, agentsInView+2) // the caller may be among them
	if err != nil {
		return nil, err
	}
	for _, name := range candidates {
		l, err := v.Tx.Lineage(name)
		if err != nil {
			return nil, err
		}
		if l.State() != api.Retired && policy.MayOversee(v.Actor, l) == nil {
			names = append(names, name)
		}
	}
	return names, nil
}

func workOf(v *engine.View, name string) (api.Work, error) {
	l, err := v.Tx.Lineage(name)
	if err != nil {
		return api.Work{}, err
	}
	w := api.Work{Agent: name, State: l.At(v.Now).Standing()}
	if w.LastSeen, err = v.LastSeen(name); err != nil {
		return w, err
	}
	for _, fill := range []func(*engine.View, *api.Work) error{workOnTasks, workUnderLeases, workProposed, workQueued, workAsked, workByOwnWord} {
		if err := fill(v, &w); err != nil {
			return w, err
		}
	}
	w.Doing, w.Waits = w.Doing[:min(len(w.Doing), itemsOfWork)], w.Waits[:min(len(w.Waits), itemsOfWork)]
	return w, nil
}

func about(page string, id int64, format string, args ...any) api.Sentence {
	return api.Sentence{Text: fmt.Sprintf(format, args...), Page: fmt.Sprintf("/%s/%d", page, id)}
}

func workOnTasks(v *engine.View, w *api.Work) error {
	tasks, err := task.Of(v, w.Agent)
	if err != nil {
		return err
	}
	for _, t := range tasks[:min(len(tasks), itemsOfWork)] {
		switch {
		case t.State == api.TaskTaken:
			w.Doing = append(w.Doing, about("threads", t.ID, "Task %d, %s", t.ID, words.Quote(t.Title)))
			w.Branch = cmp.Or(w.Branch, t.Branch)
		case len(t.WaitingFor) > 0:
			first, err := v.Tx.Task(t.WaitingFor[0])
			if err != nil {
				return err
			}
			from := "nobody has"
			if first.Taker != "" && first.Thread().Readable(v.Actor, nil) {
				from = first.Taker + " has"
			}
			w.Waits = append(w.Waits, about("threads", t.ID, "Its task %d comes after task %d, which %s taken.", t.ID, first.ID, from))
		}
	}
	done, err := task.List(v, api.ListTasksRequest{Taker: w.Agent, State: api.TaskDone, Page: api.Page{Limit: 1}})
	for _, t := range done.Tasks {
		w.Last = about("threads", t.ID, "Task %d, %s, is done.", t.ID, words.Quote(t.Title))
		w.Last.At = t.ChangedAt
	}
	return err
}

func workUnderLeases(v *engine.View, w *api.Work) error {
	live, err := govern.ListLeases(v, api.ListLeasesRequest{Holder: w.Agent})
	if err != nil {
		return err
	}
	for _, l := range live.Leases {
		if !l.Claimed {
			s, err := leaseInWords(v, l, "Running %s")
			if err != nil {
				return err
			}
			w.Doing = append(w.Doing, s)
		}
		w.Files = append(w.Files, l.Paths...)
	}
	w.Files, w.MoreFiles = w.Files[:min(len(w.Files), itemsOfWork)], len(w.Files) > itemsOfWork

	all, err := govern.ListLeases(v, api.ListLeasesRequest{Holder: w.Agent, All: true})
	i := slices.IndexFunc(all.Leases, func(l api.Lease) bool { return !l.Claimed && l.Outcome != "" && l.EndedAt.After(w.Last.At) })
	if err != nil || i < 0 {
		return err
	}
	w.Last, err = leaseInWords(v, all.Leases[i], "Its %s ended as "+inWords(all.Leases[i].Outcome)+".")
	w.Last.At = all.Leases[i].EndedAt
	return err
}

func leaseInWords(v *engine.View, l api.Lease, format string) (api.Sentence, error) {
	on := words.List(l.Resources, "and")
	if l.Proposal == 0 {
		return api.Sentence{Text: fmt.Sprintf(format, "work on "+on), Page: "/resources/" + l.Resources[0]}, nil
	}
	name := fmt.Sprint("proposal ", l.Proposal)
	switch c, err := govern.ReadableCase(v, l.Proposal); {
	case err == nil:
		name += " (" + words.Quote(c.Title) + ")"
	case api.CodeOf(err) == "":
		return api.Sentence{}, err
	}
	return about("proposals", l.Proposal, format, name+" on "+on), nil
}

func workProposed(v *engine.View, w *api.Work) error {
	own, err := govern.ListProposals(v, api.ListProposalsRequest{Proposer: w.Agent, Page: api.Page{Limit: itemsOfWork}})
	for _, p := range own.Proposals {
		if p.State == api.StateOpen || p.State == api.StateHeld || p.Blocking {
			w.Waits = append(w.Waits, about("proposals", p.ID, "%s", p.Summary))
		}
	}
	return err
}

func workQueued(v *engine.View, w *api.Work) error {
	queued, err := govern.QueuedFor(v, w.Agent, itemsOfWork)
	for _, q := range queued {
		text := "It is in the queue for " + q.Paths.In(q.Resource) + "."
		if q.Holder != "" {
			text = fmt.Sprintf("It waits for %s, which %s has.", q.Paths.In(q.Resource), q.Holder)
		}
		w.Waits = append(w.Waits, api.Sentence{Text: text, Page: "/resources/" + q.Resource})
	}
	return err
}

func workAsked(v *engine.View, w *api.Work) error {
	asker, err := v.Tx.Lineage(w.Agent)
	if err != nil {
		return err
	}
	stewards, err := v.Stewards(asker.Space())
	if err != nil {
		return err
	}
	open, err := v.Tx.OpenAsksOf(w.Agent, store.Window{Limit: itemsOfWork})
	if err != nil {
		return err
	}
	for _, id := range open {
		k, err := v.Tx.Ask(id)
		if err != nil {
			return err
		}
		if k.Visible(v.Actor, asker) {
			from := slices.Compact(k.FirstTold(asker, stewards, []string{"the operators"}))
			w.Waits = append(w.Waits, about("asks", id, "Ask %d waits for an answer from %s: %s", id, words.List(from, "or"), words.Quote(k.Reason)))
		}
	}
	return nil
}

func workByOwnWord(v *engine.View, w *api.Work) error {
	labels, err := v.Tx.Labels(w.Agent)
	w.Branch = cmp.Or(w.Branch, labels.Branch)
	if len(w.Doing) == 0 && labels.Task != "" {
		w.Doing = []api.Sentence{{Text: "By its own word, " + words.Quote(labels.Task), Page: "/principals/" + w.Agent}}
	}
	return err
}
