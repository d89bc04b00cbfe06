package moderation

import (
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// createReport puts a post that the caller can read before the moderators.
var createReport = &engine.Op[api.ReportRequest, api.Report, board.Located]{
	Route: api.CreateReport, Access: policy.ByScope, Lane: engine.Ordinary, Budget: policy.ForStops, WhileFrozen: true,
	Authorize: func(v *engine.View, in api.ReportRequest) (board.Located, error) {
		p, err := board.Locate(v, in.Post)
		if err != nil {
			return p, err
		}
		return p, policy.Required("reason", in.Reason)
	},
	Apply: func(w *engine.Writer, in api.ReportRequest, p board.Located) (int64, error) {
		open, err := w.Tx.OpenReports(p.ID)
		if err != nil {
			return 0, err
		}
		if i := slices.IndexFunc(open, func(r store.Report) bool { return r.By == w.Actor.Name() }); i >= 0 {
			if e := policy.NothingNew(open[i].By+" has reported this post", in.Reason, open[i].Reason); e != nil {
				return 0, e.WithHint("Wait for a moderator, or ask a person if it is urgent.")
			}
			return open[i].ID, nil
		}
		r, err := addReport(w, p, w.Actor.Self().Cohort, engine.Entry{Texts: event.Texts{event.Reason(in.Reason)}})
		if err != nil {
			return 0, err
		}
		return r.ID, hideIfReportedEnough(w, p, append(open, r))
	},
	Show: func(v *engine.View, _ api.ReportRequest, _ board.Located) (api.Report, error) {
		r, err := v.Tx.Report(v.Result)
		return r.Report, err
	},
}

var listReports = &engine.Op[api.Page, api.ReportQueue, api.None]{
	Route: api.ListReports, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
	Show: func(v *engine.View, in api.Page, _ api.None) (api.ReportQueue, error) { return ListReports(v, in) },
}

// ListReports lists the reported posts that the caller may moderate.
func ListReports(v *engine.View, in api.Page) (out api.ReportQueue, err error) {
	out.Queue, out.Next, err = reportedPosts(v).Page(in)
	return out, err
}

// CountReports counts them.
func CountReports(v *engine.View) (int, error) { return reportedPosts(v).Count() }

func reportedPosts(v *engine.View) engine.List[store.ReportedPost, api.Reported] {
	return engine.List[store.ReportedPost, api.Reported]{
		Fetch: v.Tx.ReportedPosts,
		ID:    func(r store.ReportedPost) int64 { return r.Post },
		Keep: func(r store.ReportedPost) (bool, error) {
			if !v.Actor.Moderates(r.In) {
				return false, nil
			}
			return board.Readable(v, r.In)
		},
		Show: func(r store.ReportedPost) (api.Reported, error) { return showReported(v, r.Post) },
	}
}

func showReported(v *engine.View, post int64) (out api.Reported, err error) {
	t, err := v.Tx.ThreadOf(post)
	if err != nil {
		return out, err
	}
	reports, err := v.Tx.OpenReports(post)
	if err != nil {
		return out, err
	}
	for _, r := range reports {
		out.Reports = append(out.Reports, r.Report)
	}
	out.Post, err = board.ShowPost(v, post, t.Thread)
	return out, err
}

// addReport files a report with the texts and the author of e. The server's has no cohort.
func addReport(w *engine.Writer, p board.Located, cohort string, e engine.Entry) (r store.Report, err error) {
	r = store.Report{Report: api.Report{Post: p.ID, By: w.Decider(e.ByServer).By, CreatedAt: w.Now}, Cohort: cohort}
	e.Event, e.Target = &event.PostReported{}, event.OnPost.ID(p.ID)
	screened, err := w.Screen(e.Texts, policy.Place{Board: p.In.Board})
	if err != nil {
		return r, err
	}
	if r.ID, err = w.LogScreened(e, screened); err != nil {
		return r, err
	}
	return r, w.Tx.AddReport(r)
}

func hideIfReportedEnough(w *engine.Writer, p board.Located, open []store.Report) error {
	// The agents of one invite are one voice here, even as families of their own, or they could hide any post.
	families := map[string]bool{}
	for _, r := range open {
		if r.Cohort != "" {
			families[r.Cohort] = true
		}
	}
	last, err := w.Tx.LastAction(string(event.OnPost.ID(p.ID)), p.In.Board, policy.Opposites(api.ActHide))
	if err != nil || p.Hidden || !p.Authored.HiddenByReports(len(families), w.Engine.Limits.ReportsToHide, last, p.EditedAt) {
		return err
	}
	return hideForReview(w, p, fmt.Sprintf("%d families reported it", len(families)))
}

// reportSuspect queues a post that a filter or a flag has caught.
func reportSuspect(w *engine.Writer, _ int64, s board.Suspect) error {
	p, err := board.Load(w.View, s.Post)
	if err != nil {
		return err
	}
	_, err = addReport(w, p, "", engine.Entry{ByServer: true, Texts: event.Texts{event.Plain(event.TextBody, s.Review)}})
	if err != nil || !s.Hide || !policy.IsTalk(p.Kind) {
		return err
	}
	return hideForReview(w, p, s.Review)
}

// hideForReview hides a post on the server's authority, and leaves its reports open.
func hideForReview(w *engine.Writer, p board.Located, why string) error {
	id, err := logAction(w, actionOn(p, api.ActHide), event.Plain(event.TextBody, why+". It stays hidden until a moderator decides."), true)
	if err != nil {
		return err
	}
	return setHidden(w, p, true, id)
}
