package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/text/words"
)

func (v *view) showHold(h policy.Hold) (api.Hold, error) {
	out := api.Hold{
		ID: h.Event, Proposal: h.Proposal, Thread: h.Thread, By: h.By, ByKind: api.System, Reason: h.Reason,
		Standing: h.Stands(v.now), Upcoming: h.Pending(v.now) && !h.Stands(v.now), Maintenance: h.Maintenance,
		StartsAt: h.At, ExpiresAt: h.Until, LiftedAt: h.LiftedAt,
	}
	if h.By != policy.SystemName {
		author, err := v.tx.Lineage(h.By)
		if err != nil {
			return out, err
		}
		out.ByKind = author.Self().Kind
	}
	if h.Proposal == 0 {
		out.Resource = h.Resources[0]
	}
	return out, nil
}

// holdOnce is once for a change whose result is a hold, which it shows.
func (w *writer) holdOnce(change func() (int64, error)) (api.Hold, error) {
	id, err := w.once(change)
	if err != nil {
		return api.Hold{}, err
	}
	h, err := w.tx.Hold(id)
	if err != nil {
		return api.Hold{}, err
	}
	return w.showHold(h)
}

func (v *view) seesHold(h policy.Hold) (bool, error) {
	resources, err := v.resources(h.Resources)
	if err != nil || h.Proposal == 0 {
		return err == nil && h.Visible(v.actor, resources, policy.Thread{}), err
	}
	p, err := v.tx.Proposal(h.Proposal)
	return err == nil && h.Visible(v.actor, resources, p.Thread()), err
}

// PlaceHold pauses a proposal or a whole resource.
func (c *Core) PlaceHold(ctx context.Context, call Call, in api.HoldRequest) (api.Hold, error) {
	return write(ctx, c, call, api.PlaceHold, in, urgent|stopping, func(w *writer) (api.Hold, error) {
		if (in.Proposal == 0) == (strings.TrimSpace(in.Resource) == "") {
			return api.Hold{}, api.Invalid("proposal", "or resource must be given, and not both")
		}
		if in.Proposal == 0 {
			r, err := w.resource("resource", in.Resource)
			if err := cmp.Or(err, r.MayHold(w.actor), required("reason", in.Reason)); err != nil {
				return api.Hold{}, err
			}
			return w.holdOnce(func() (int64, error) { return w.holdResource(r, in) })
		}
		c, err := w.proposal(in.Proposal)
		if err != nil {
			return api.Hold{}, err
		}
		if err := cmp.Or(c.NeedReview(w.actor), required("reason", in.Reason)); err != nil {
			return api.Hold{}, err
		}
		return w.holdOnce(func() (int64, error) { return w.holdProposal(c, in) })
	})
}

func holdNotice(h policy.Hold, what string, now time.Time) text {
	if h.Until.IsZero() {
		return notice("%s holds %s until it is lifted.", h.By, what)
	}
	return notice("%s holds %s until %s.", h.By, what, words.When(h.Until, now))
}

func (w *writer) putHold(h policy.Hold) error {
	w.wake(resourceTopics(h.Resources)...)
	return w.tx.PutHold(h)
}

func (w *writer) holdProposal(c policy.Case, in api.HoldRequest) (int64, error) {
	h, err := c.Hold(w.actor, in.TTL.Std())
	if err != nil {
		return 0, err
	}
	d := verdict(c.Proposal, api.PostHold, "hold.place", reason(in.Reason), holdNotice(h, fmt.Sprintf("proposal %d", c.ID), w.now))
	d.details.ExpiresAt = h.Until
	post, err := w.publish(d)
	if err != nil {
		return 0, err
	}
	h.Event = post.ID
	if err := w.putHold(h); err != nil {
		return 0, err
	}
	return h.Event, w.tellTwins(h, "Hold %d, on its twin, proposal %d, also binds it.")
}

// tellTwins posts in the thread of each other proposal that a hold binds. The format takes the hold's id and its proposal's.
func (w *writer) tellTwins(h policy.Hold, format string) error {
	return w.othersOn(h.Resources, h.Proposal, func(c policy.Case) error {
		if !h.Binds(c.Proposal) {
			return nil
		}
		d := verdict(c.Proposal, api.PostNotice, "proposal.twin", notice(format+" %s", h.Event, h.Proposal, progress(c)))
		d.system, d.details.Hold = true, h.Event
		_, err := w.publish(d)
		return err
	})
}

func (w *writer) holdResource(r policy.Resource, in api.HoldRequest) (int64, error) {
	h, err := r.Hold(w.actor, in.TTL.Std())
	if err != nil {
		return 0, err
	}
	return w.announceHold(r, h, entry{action: "hold.place", texts: []text{reason(in.Reason), holdNotice(h, r.Name, w.now)}})
}

// announceHold stores a hold on a resource, and starts its thread. Whoever it stops may read and reply there.
func (w *writer) announceHold(r policy.Resource, h policy.Hold, e entry) (int64, error) {
	concerned, err := w.concernedWith(r)
	if err != nil {
		return 0, err
	}
	thread := policy.Thread{Board: r.Board, Members: []string{h.By}, Resources: h.Resources}
	for _, name := range concerned {
		l, err := w.tx.Lineage(name)
		if err != nil {
			return 0, err
		}
		if !thread.Readable(l.At(w.now), []policy.Resource{r}) {
			thread.Members = append(thread.Members, name)
		}
	}
	e.target, e.details.Board, e.details.ExpiresAt = target("resource", r.Name), r.Board, h.Until
	post, err := w.publish(draft{entry: e, thread: thread, kind: api.PostHold, to: recipients(api.ItemVerdict, concerned...)})
	if err != nil {
		return 0, err
	}
	h.Event, h.Thread = post.ID, post.ID
	return h.Event, w.putHold(h)
}

// concernedWith gives a resource's owners, and those who hold, await or propose a lease on it.
func (v *view) concernedWith(r policy.Resource) ([]string, error) {
	site, err := v.site(r.Name)
	proposals, proposalsErr := v.tx.UnsettledOn([]string{r.Name}, v.now)
	names := slices.Clone(r.Owners)
	for _, l := range site.Live(v.now) {
		names = append(names, l.Holder)
	}
	for _, w := range site.Waiting(v.now) {
		names = append(names, w.Holder)
	}
	for _, p := range proposals {
		names = append(names, p.Proposer)
	}
	slices.Sort(names)
	return slices.Compact(names), cmp.Or(err, proposalsErr)
}

// LiftHold ends a hold.
func (c *Core) LiftHold(ctx context.Context, call Call, in api.LiftRequest) (api.Hold, error) {
	return write(ctx, c, call, api.LiftHold, in, ordinary, func(w *writer) (api.Hold, error) {
		w.target = target("hold", in.ID)
		h, err := w.tx.Hold(in.ID)
		if h, err = found(h, err, "hold", in.ID); err != nil {
			return api.Hold{}, err
		}
		if ok, err := w.seesHold(h); !ok {
			return api.Hold{}, cmp.Or(err, error(policy.NotFound("hold", in.ID)))
		}
		var held *policy.Case
		if h.Proposal != 0 {
			c, err := w.caseByID(h.Proposal)
			if err != nil {
				return api.Hold{}, err
			}
			held = &c
		}
		if err := h.MayLift(w.actor, held); err != nil {
			return api.Hold{}, err
		}
		return w.holdOnce(func() (int64, error) {
			if err := h.Liftable(w.now); err != nil {
				return 0, err
			}
			return w.lift(h, entry{texts: []text{reason(in.Reason), notice("%s lifted hold %d.", w.actor.Name(), h.Event)}})
		})
	})
}

// lift ends a hold with the texts of e, and gives the hold's id.
func (w *writer) lift(h policy.Hold, e entry) (int64, error) {
	t, err := w.tx.ThreadOf(h.Thread)
	if err != nil {
		return 0, err
	}
	e.action, e.target, e.details.Hold = "hold.lift", target("proposal", h.Proposal), h.Event
	if h.Proposal == 0 {
		e.target = target("resource", h.Resources[0])
	}
	if _, err := w.publish(draft{entry: e, thread: t.Thread, kind: api.PostLift, replyTo: h.Event}); err != nil {
		return 0, err
	}
	h.LiftedAt = w.now
	if err := w.putHold(h); err != nil || h.Proposal == 0 {
		return h.Event, err
	}
	return h.Event, w.tellTwins(h, "Hold %d, on its twin, proposal %d, has ended.")
}

// ListHolds lists the holds that the caller can see.
func (c *Core) ListHolds(ctx context.Context, call Call, in api.ListHoldsRequest) (api.HoldList, error) {
	return read(ctx, c, call, api.ListHolds.Name, func(v *view) (api.HoldList, error) { return v.listHolds(in) })
}

func (v *view) listHolds(in api.ListHoldsRequest) (out api.HoldList, err error) {
	var filter store.HoldFilter
	if filter.Resource, err = v.resourceFilter(in.Resource); err != nil {
		return out, err
	}
	if !in.All {
		filter.StandAt = v.now
	}
	out.Holds, out.Next, err = pageOf(source[policy.Hold]{
		fetch: func(w store.Window) ([]policy.Hold, error) { return v.tx.Holds(filter, w) },
		id:    func(h policy.Hold) int64 { return h.Event },
		keep:  v.seesHold,
	}, in.Page, v.showHold)
	return out, err
}
