package console

import (
	"net/http"
	"net/url"

	"example.org/commons/api"
)

// page is what a handler gives to be shown.
type page struct {
	Template, Section, Title string
	Data                     any        // the template's own struct
	Feed                     url.Values // narrows the posts that refresh the page at once
	Still                    bool       // only its frame refreshes itself
	Redirect                 string     // in place of all else
	status                   int
}

// frame is a page with what surrounds it.
type frame struct {
	page
	purview
	Status  *status // nil when nobody is signed in
	Live    string  // answers when there may be news
	Source  string  // has the news, where that is not the page's own address
	Answer  *answer
	Refusal *refusal
	Demo    bool
}

// page adds a page, which also takes the forms that are on it.
func (s *console) page(path string, build func(*visit) page) {
	serve := func(v *visit) { s.serve(v, build) }
	s.signedIn("GET "+path, serve)
	s.signedIn("POST "+path, serve)
}

func (s *console) serve(v *visit, build func(*visit) page) {
	if v.r.Method == http.MethodPost && s.submit(v) {
		return
	}
	// Before the page, so that no post can fall between it and the first refresh.
	v.cursor = must(v, api.GetFeed, api.FeedRequest{}).Cursor
	v.look()
	p := build(v)
	switch {
	case v.err != nil:
	case p.Redirect != "" && v.refused == nil:
		http.Redirect(v.w, v.r, p.Redirect, http.StatusSeeOther)
	case p.Redirect != "":
		v.fail(v.refused.Error)
	default:
		s.show(v, p)
	}
}

// show renders a page in the frame of a visitor who is signed in.
func (s *console) show(v *visit, p page) {
	v.look()
	f := frame{page: p, purview: v.purview, Answer: s.takeAnswer(v), Refusal: v.refused}
	if v.refused != nil {
		f.status = v.refused.Status
	}
	f.Status = v.status()
	if p.Feed == nil {
		p.Feed = url.Values{}
	}
	p.Feed.Set("cursor", v.cursor)
	f.Live = "/live?" + p.Feed.Encode()
	if p.Still {
		f.Source = "/frame?" + url.Values{"section": {p.Section}, "title": {p.Title}}.Encode()
	}
	s.render(v, f)
}

// frameAlone is the source of updates for a page whose content stays as it is.
func (s *console) frameAlone(v *visit) {
	query := v.r.URL.Query()
	s.show(v, page{Template: "empty", Section: query.Get("section"), Title: query.Get("title")})
}
