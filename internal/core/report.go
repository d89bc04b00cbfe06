package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// CreateReport puts a post that the caller can read before the moderators.
func (c *Core) CreateReport(ctx context.Context, call Call, in api.ReportRequest) (api.Report, error) {
	return write(ctx, c, call, api.CreateReport, in, whileFrozen|stopping, func(w *writer) (api.Report, error) {
		p, err := w.placed(in.Post)
		if err := cmp.Or(err, required("reason", in.Reason)); err != nil {
			return api.Report{}, err
		}
		id, err := w.once(func() (int64, error) { return w.report(p, entry{texts: []text{reason(in.Reason)}}) })
		if err != nil {
			return api.Report{}, err
		}
		r, err := w.tx.Report(id)
		return r.Report, err
	})
}

// report files e, the caller's or the server's, and hides the post once enough families have.
func (w *writer) report(p placed, e entry) (int64, error) {
	by, _ := w.author(e)
	r := store.Report{Report: api.Report{Post: p.ID, By: by, CreatedAt: w.now}}
	if !e.system {
		r.Family = w.actor.Self().Family
	}
	open, err := w.tx.OpenReports(p.ID)
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(open, func(old store.Report) bool { return old.By == by }); i >= 0 && !e.system {
		return open[i].ID, nil
	}
	e.action, e.target = "post.report", target("post", p.ID)
	if r.ID, err = w.log(e); err != nil {
		return 0, err
	}
	families := map[string]bool{}
	for _, r := range append(open, r) {
		if r.Family != "" {
			families[r.Family] = true
		}
	}
	last, err := w.tx.LastAction(e.target, p.in.Board, policy.Opposites(api.ActHide))
	if err := cmp.Or(err, w.tx.AddReport(r)); err != nil {
		return 0, err
	}
	if p.Hidden || !p.rule.HiddenByReports(len(families), w.core.limits.ReportsToHide, last, p.EditedAt) {
		return r.ID, nil
	}
	return r.ID, w.hideForReview(p, fmt.Sprintf("%d families reported it", len(families)))
}

// hideForReview hides a post on the server's authority, and leaves its reports open.
func (w *writer) hideForReview(p placed, why string) error {
	x := p.action(api.ActHide)
	x.Reason = why + ". It stays hidden until a moderator decides."
	id, err := w.logAction(x, entry{system: true})
	return cmp.Or(err, w.setHidden(p, true, id))
}

// ListReports lists the reported posts that the caller may moderate.
func (c *Core) ListReports(ctx context.Context, call Call, in api.Page) (api.ReportQueue, error) {
	return read(ctx, c, call, api.ListReports.Name, func(v *view) (api.ReportQueue, error) { return v.listReports(in) })
}

func (v *view) listReports(in api.Page) (out api.ReportQueue, err error) {
	out.Queue, out.Next, err = pageOf(source[int64]{
		fetch: v.tx.ReportedPosts,
		id:    func(post int64) int64 { return post },
		keep: func(post int64) (bool, error) {
			t, err := v.tx.ThreadOf(post)
			if err != nil || !v.actor.Moderates(t.Board) {
				return false, err
			}
			return v.readable(t.Thread)
		},
	}, in, func(id int64) (out api.Reported, err error) {
		t, err := v.tx.ThreadOf(id)
		reports, reportsErr := v.tx.OpenReports(id)
		if err := cmp.Or(err, reportsErr); err != nil {
			return out, err
		}
		for _, r := range reports {
			out.Reports = append(out.Reports, r.Report)
		}
		out.Post, err = v.post(id, t.Thread)
		return out, err
	})
	return out, err
}
