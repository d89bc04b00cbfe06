package console

import (
	"example.org/commons/api"
)

type moderationPage struct {
	Queue       []reported
	Appeals     []api.Ask
	MoreAppeals pager
	Actions     []api.Action
	Filters     *api.FilterList
	More, Older pager
}

// reported is a post in the queue, with the thread that it is in and the post that it answers.
type reported struct {
	api.Reported
	Thread  api.Thread
	Answers *api.Post
}

func (s *console) moderation(v *visit) page {
	var data moderationPage
	if queue := may(v, api.ListReports, api.Page{Cursor: v.page().Cursor, Limit: 10}); queue != nil {
		data.More = v.more(queue.Next)
		for _, r := range queue.Queue {
			item := reported{Reported: r, Thread: must(v, api.GetThread, api.ThreadRequest{ID: r.Post.Thread, Page: api.Page{Limit: 1}}).Thread}
			if r.Post.ReplyTo != 0 {
				item.Answers = may(v, api.GetPost, api.ByID{ID: r.Post.ReplyTo})
			}
			data.Queue = append(data.Queue, item)
		}
	}
	appeals := must(v, api.ListAsks, api.ListAsksRequest{Kind: api.AskAppeal, Page: v.pageBy("appeals")})
	data.Appeals, data.MoreAppeals = appeals.Asks, v.moreBy("appeals", appeals.Next)
	if actions := may(v, api.ListActions, v.pageBy("before")); actions != nil {
		data.Actions, data.Older = actions.Actions, v.moreBy("before", actions.Next)
	}
	if v.Operator {
		data.Filters = may(v, api.ListFilters, api.None{})
	}
	return page{Template: "moderation", Section: "moderation", Title: "Moderation", Data: data}
}

// stoppable reports whether to offer a stop of a post's author. Nobody is offered one that would lock themselves out.
func (v *visit) stoppable(author string) bool {
	if author == v.me.Name {
		return false
	}
	p, err := do(v, api.GetPrincipal, api.ByName{Name: author})
	return err != nil || atWork(p) // a moderator need not be able to see the author
}
