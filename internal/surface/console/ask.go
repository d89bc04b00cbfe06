package console

import (
	"fmt"

	"example.org/commons/api"
)

type asksPage struct {
	Asks       []api.Ask
	More       pager
	Answerable bool
}

func (s *console) asks(v *visit) page {
	in := asked[api.ListAsksRequest](v, "answerable", "cursor")
	in.All = !in.Answerable
	list := must(v, api.ListAsks, in)
	return page{Template: "asks", Section: "asks", Title: "Asks", Data: asksPage{list.Asks, v.more(list.Next), in.Answerable}}
}

type askPage struct {
	api.Ask
	Discussion discussion
	Appealed   *api.Action
	Beyond     bool // it is for more than the visitor has to give
	Stoppable  bool // its asker
}

func (s *console) ask(v *visit) page {
	in := asked[api.ThreadRequest](v, "id", "cursor")
	data := askPage{Ask: must(v, api.GetAsk, api.GetAskRequest{ID: in.ID}), Discussion: s.discussion(v, in)}
	data.Discussion.AsksBack = data.State == api.AskOpen && data.Asker != v.me.Name
	data.Beyond = len(data.Scopes) > 0 && !v.can(api.AnswerAsk.Name, "id", data.ID, "grant", true)
	data.Stoppable = agentAtWork(v, data.Asker)
	if data.Action != 0 {
		// The list is newest first, so the action is the first before the id that follows it.
		list := may(v, api.ListActions, api.Page{Cursor: fmt.Sprint(data.Action + 1), Limit: 1})
		if list != nil && len(list.Actions) == 1 && list.Actions[0].ID == data.Action {
			data.Appealed = &list.Actions[0]
		}
	}
	return page{Template: "ask", Section: "asks", Title: "Ask from " + data.Asker, Data: data, Feed: data.Discussion.feed()}
}
