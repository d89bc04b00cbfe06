package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

//go:embed templates static
var embedded embed.FS

// page is what a handler gives to be shown.
type page struct {
	Template, Section, Title string
	Data                     any        // the template's own struct
	Feed                     url.Values // narrows the posts that refresh the page at once
	Still                    bool       // it never refreshes itself
	Redirect                 string     // in place of all else
	status                   int
}

// frame is a page with what surrounds it.
type frame struct {
	page
	Status   *api.Status // nil when nobody is signed in
	Live     string
	Confirm  string
	Demo     bool
	Operator bool // only chooses what to offer
	Waiting  int
	Alerts   int
}

func (s *console) page(path string, build func(*visit) page) {
	s.signedIn("GET "+path, func(v *visit) {
		// Before the page, so that no post can fall between it and the first refresh.
		feed := must(v, api.GetFeed, api.FeedRequest{})
		p := build(v)
		switch {
		case v.err != nil:
		case p.Redirect != "":
			http.Redirect(v.w, v.r, p.Redirect, http.StatusSeeOther)
		default:
			if p.Feed == nil {
				p.Feed = url.Values{}
			}
			p.Feed.Set("cursor", feed.Cursor)
			s.show(v, p)
		}
	})
}

// show renders a page in the frame of a visitor who is signed in.
func (s *console) show(v *visit, p page) {
	f := frame{page: p, Operator: v.operator(), Confirm: confirms[s.takeCookie(v.w, v.r, doneCookie)]}
	if status, err := do(v, api.GetStatus, api.None{}); err == nil { // else the page is about that
		f.Status, f.Waiting = &status, len(status.Reviews)+len(status.Asks)+status.Reported
	}
	if alerts, err := do(v, api.ListAlerts, api.ListAlertsRequest{}); err == nil {
		f.Alerts, f.Waiting = len(alerts.Alerts), f.Waiting+len(alerts.Alerts)
	}
	if p.Feed != nil && !p.Still {
		f.Live = "/live?" + p.Feed.Encode()
	}
	s.render(v.w, v.r, f)
}

// operator only saves a visitor from buttons, and logged denials, that would be of no use.
func (v *visit) operator() bool { return slices.Contains(v.me.Scopes, "admin") }

func (s *console) render(w http.ResponseWriter, r *http.Request, f frame) {
	f.Demo = s.Demo
	parse, _ := s.templates.LoadOrStore(f.Template, sync.OnceValues(func() (*template.Template, error) {
		return template.New("frame.html").Funcs(s.functions()).
			ParseFS(embedded, "templates/frame.html", "templates/parts.html", "templates/"+f.Template+".html")
	}))
	t, err := parse.(func() (*template.Template, error))()
	var html bytes.Buffer
	if err == nil {
		err = t.Execute(&html, f)
	}
	if err != nil {
		httpio.WriteProblem(w, httpio.Problem(r.Context(), s.Logger, r.Pattern, err))
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(f.status, http.StatusOK))
	_, _ = w.Write(reveal(html.Bytes())) // nobody is left to tell
}
