package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"example.org/commons/api"
)

// discussion is a page of a thread, which proposals and asks show too.
type discussion struct {
	api.ThreadPage
	More     pager
	Latest   string // the page of its last post, if that is not this one
	AsksBack bool   // a reply is a question, so that it closes no ask
}

func (s *console) discussion(v *visit, in api.ThreadRequest) discussion {
	d := discussion{ThreadPage: must(v, api.GetThread, in)}
	d.More = pager{Previous: v.link("cursor", d.Previous), Next: v.link("cursor", d.Next.Next)}
	if d.Previous != "" && d.Previous != before(d.ID) {
		d.More.First = threadLink(d.ID)
	}
	if d.More.Next != "" {
		d.Latest = postLink(d.LastPost)
	}
	return d
}

// before gives the cursor of the page that starts with a post.
func before(post int64) string { return strconv.FormatInt(post-1, 10) }

// Accepts reports whether a post could become the answer to the thread's question.
func (d discussion) Accepts(p api.Post) bool {
	return d.Kind == api.PostQuestion && p.ID != d.ID && p.ID != d.Answer && !isVerdict(p.Kind) && !p.Hidden && !p.Erased
}

func (d discussion) feed() url.Values { return url.Values{"thread": {strconv.FormatInt(d.ID, 10)}} }

// thread takes the id of any post, and shows a page that holds it.
func (s *console) thread(v *visit) page {
	in := asked[api.ThreadRequest](v, "id", "cursor")
	d := s.discussion(v, in)
	if in.Cursor == "" && !slices.ContainsFunc(d.Posts, func(p api.Post) bool { return p.ID == in.ID }) {
		const leadingUp = 10
		in.Cursor = must(v, api.GetThread, api.ThreadRequest{ID: in.ID, Page: api.Page{Cursor: before(in.ID), Limit: leadingUp}}).Previous
		d = s.discussion(v, in)
	}
	own := map[api.PostKind]string{api.PostProposal: "/proposals/", api.PostAsk: "/asks/", api.PostTask: "/tasks/"}[d.Kind]
	if d.Kind == api.PostAlert {
		own = pageOfAlert(v, d.ID)
	}
	if own != "" {
		if own += strconv.FormatInt(d.ID, 10); in.Cursor != "" {
			own += "?cursor=" + url.QueryEscape(in.Cursor)
		}
		return page{Redirect: own}
	}
	return page{Template: "thread", Section: "boards", Title: cmp.Or(d.Title, "Thread"), Data: d, Feed: d.feed()}
}
