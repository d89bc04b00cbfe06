package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"example.org/commons/api"
)

// discussion is a page of a thread, which proposals and asks show too.
type discussion struct {
	api.ThreadPage
	First, More, Latest string // links to its other pages
}

func (s *console) discussion(v *visit, in api.ThreadRequest) discussion {
	d := discussion{ThreadPage: must(v, api.GetThread, in)}
	if d.More = v.link("cursor", d.Next.Next); d.More != "" {
		d.Latest = postLink(d.LastPost)
	}
	if in.Cursor != "" {
		d.First = fmt.Sprintf("/threads/%d", d.ID)
	}
	return d
}

func (d discussion) feed() url.Values { return url.Values{"thread": {strconv.FormatInt(d.ID, 10)}} }

// thread takes the id of any post, and shows a page that holds it.
func (s *console) thread(v *visit) page {
	in := asked[api.ThreadRequest](v, "id", "cursor")
	d := s.discussion(v, in)
	if in.Cursor == "" && !slices.ContainsFunc(d.Posts, func(p api.Post) bool { return p.ID == in.ID }) {
		in.Cursor = strconv.FormatInt(in.ID-1, 10)
		d = s.discussion(v, in)
	}
	own := map[api.PostKind]string{api.PostProposal: "/proposals/", api.PostAsk: "/asks/", api.PostTask: "/tasks/"}[d.Kind]
	if d.Kind == api.PostAlert && v.InCharge() && may(v, api.GetFinding, api.ByID{ID: d.ID}) != nil {
		own = "/findings/"
	}
	if own != "" {
		if own += strconv.FormatInt(d.ID, 10); in.Cursor != "" {
			own += "?cursor=" + url.QueryEscape(in.Cursor)
		}
		return page{Redirect: own}
	}
	return page{Template: "thread", Section: "boards", Title: cmp.Or(d.Title, "Thread"), Data: d, Feed: d.feed()}
}
