package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// GetActivity counts events and denials over time, for an operator.
func (c *Core) GetActivity(ctx context.Context, call Call, in api.ActivityRequest) (api.Activity, error) {
	const intervals = 60
	return read(ctx, c, call, api.GetActivity.Name, func(v *view) (out api.Activity, err error) {
		if err := v.actor.NeedOperator(); err != nil {
			return out, err
		}
		step := (cmp.Or(in.Period.Std(), time.Hour) / intervals).Truncate(time.Second)
		if step == 0 {
			return out, api.Invalid("period", "must be at least 1m")
		}
		out.Step = api.Duration(step)
		start := v.now.Truncate(step).Add(-(intervals - 1) * step)
		before, err := v.tx.EventsBefore(start)
		for ; err == nil && len(out.Intervals) < intervals; start = start.Add(step) {
			upTo, eventsErr := v.tx.EventsBefore(start.Add(step))
			denials, denialsErr := v.tx.Denials(start, start.Add(step))
			out.Intervals = append(out.Intervals, api.Interval{Start: start, Events: upTo - before, Denials: denials})
			before, err = upTo, cmp.Or(eventsErr, denialsErr)
		}
		return out, err
	})
}

// GetContacts counts who has lately talked to whom, for an operator.
func (c *Core) GetContacts(ctx context.Context, call Call, in api.ContactsRequest) (api.Contacts, error) {
	const newest, busiest = 2000, 200
	return read(ctx, c, call, api.GetContacts.Name, func(v *view) (out api.Contacts, err error) {
		if err := v.actor.NeedOperator(); err != nil {
			return out, err
		}
		addresses, err := v.tx.Addresses(newest)
		var families map[string]string
		if err == nil && in.Families {
			families, err = v.tx.FamilyNames()
		}
		counts := map[[2]string]int{}
		for _, a := range addresses {
			if len(a.Members) == 0 {
				a.Members = []string{a.Answers}
			}
			for _, to := range a.Members {
				if to != "" && to != a.Author && to != policy.SystemName && a.Author != policy.SystemName {
					counts[[2]string{cmp.Or(families[a.Author], a.Author), cmp.Or(families[to], to)}]++
				}
			}
		}
		out.Contacts = []api.Contact{}
		for pair, n := range counts {
			out.Contacts = append(out.Contacts, api.Contact{From: pair[0], To: pair[1], Posts: n})
		}
		slices.SortFunc(out.Contacts, func(a, b api.Contact) int {
			return cmp.Or(b.Posts-a.Posts, cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
		})
		out.Contacts = out.Contacts[:min(len(out.Contacts), busiest)]
		return out, err
	})
}

// ListFamilies lists the families that the caller oversees.
func (c *Core) ListFamilies(ctx context.Context, call Call, in api.Page) (api.FamilyList, error) {
	return read(ctx, c, call, api.ListFamilies.Name, func(v *view) (out api.FamilyList, err error) {
		out.Families, out.Next, err = pageOf(source[store.FamilyCount]{
			fetch: v.tx.Families,
			id:    func(f store.FamilyCount) int64 { return f.FirstID },
			keep: func(f store.FamilyCount) (bool, error) {
				l, err := v.tx.Lineage(f.First)
				return err == nil && l.State() != api.Retired && v.actor.Oversees(l), err
			},
		}, in, func(f store.FamilyCount) (api.Family, error) {
			l, err := v.tx.Lineage(f.First)
			if err != nil {
				return api.Family{}, err
			}
			above := l[1:] // whose suspension reaches every member
			if f.First == f.Name {
				above = l
			}
			return api.Family{Name: f.Name, Sponsor: l.Sponsor(), Members: f.Members, Suspended: f.Active == 0 || above.State() == api.Suspended}, nil
		})
		return out, err
	})
}

// ListRevisions lists what a proposal has said.
func (c *Core) ListRevisions(ctx context.Context, call Call, in api.RevisionsRequest) (api.RevisionList, error) {
	return read(ctx, c, call, api.ListRevisions.Name, func(v *view) (out api.RevisionList, err error) {
		p, err := v.proposal(in.ID)
		if err != nil {
			return out, err
		}
		out.Revisions, out.Next, err = pageOf(source[api.Revision]{
			fetch: func(w store.Window) ([]api.Revision, error) { return v.tx.Revisions(p.ID, w) },
			id:    func(r api.Revision) int64 { return r.ID },
		}, in.Page, func(r api.Revision) (api.Revision, error) {
			post, err := v.post(r.ID, p.Thread())
			if r.Title, r.Plan, r.CreatedAt = post.Title, post.Body, post.CreatedAt; post.Body == "" { // hidden from the caller
				r.Command, r.Paths, r.Pins = nil, nil, nil
			}
			return r, err
		})
		return out, err
	})
}

// CheckLog verifies the stored log, for an operator.
func (c *Core) CheckLog(ctx context.Context, call Call, in api.CheckLogRequest) (api.LogCheck, error) {
	_, err := read(ctx, c, call, api.CheckLog.Name, func(v *view) (api.None, error) { return api.None{}, v.actor.NeedOperator() })
	if err != nil {
		return api.LogCheck{}, err
	}
	var saved []byte
	if note := strings.TrimSpace(in.Checkpoint); note != "" {
		saved = []byte(strings.ReplaceAll(note, "\r\n", "\n") + "\n")
	}
	report, fault := Verify(ctx, c.db, c.key, saved, nil)
	if fault != nil {
		return api.LogCheck{Fault: fault.Error()}, c.Ready(ctx) // a database that is away is no fault of the log
	}
	return api.LogCheck{Intact: true, Events: report.Size}, nil
}
