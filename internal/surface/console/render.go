package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"net/url"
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
	purview
	Status  *api.Status // nil when nobody is signed in
	Live    string
	Confirm string
	Demo    bool
	Waiting int
	Alerts  int
	Outside int // what waits for the visitor beyond the space that is picked
}

func (s *console) page(path string, build func(*visit) page) {
	s.signedIn("GET "+path, func(v *visit) {
		// Before the page, so that no post can fall between it and the first refresh.
		feed := must(v, api.GetFeed, api.FeedRequest{})
		v.look()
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
	v.look()
	f := frame{page: p, purview: v.purview, Confirm: confirms[s.takeCookie(v.w, v.r, doneCookie)]}
	f.Status, f.Alerts, f.Waiting = v.waiting(v.Space)
	if v.Space != "" && v.Picks() {
		_, _, all := v.waiting("")
		f.Outside = max(0, all-f.Waiting)
	}
	if p.Feed != nil && !p.Still {
		f.Live = "/live?" + p.Feed.Encode()
	}
	s.render(v.w, v.r, f)
}

// waiting counts what needs the visitor in a space, or with "" anywhere. With no status, the page is about that.
func (v *visit) waiting(space string) (status *api.Status, alerts, all int) {
	v.call.Space = space
	if got, err := do(v, api.GetStatus, api.None{}); err == nil {
		status, all = &got, len(got.Reviews)+len(got.Asks)+got.Reported
	}
	if list, err := do(v, api.ListAlerts, api.ListAlertsRequest{}); err == nil {
		alerts = len(list.Alerts)
	}
	return status, alerts, all + alerts
}

func (s *console) render(w http.ResponseWriter, r *http.Request, f frame) {
	f.Demo = s.Demo
	t, err := s.template(f)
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

type templateKey struct {
	name     string
	confined bool
}

// template gives a confined visitor a copy that knows their spaces. Only one that has never run can be copied.
func (s *console) template(f frame) (*template.Template, error) {
	parse, _ := s.templates.LoadOrStore(templateKey{f.Template, f.Confined()}, sync.OnceValues(func() (*template.Template, error) {
		return template.New("frame.html").Funcs(s.functions()).Funcs(purview{}.functions()).
			ParseFS(embedded, "templates/frame.html", "templates/parts.html", "templates/space_parts.html", "templates/work.html", "templates/"+f.Template+".html")
	}))
	t, err := parse.(func() (*template.Template, error))()
	if err != nil || !f.Confined() {
		return t, err
	}
	if t, err = t.Clone(); err != nil {
		return nil, err
	}
	return t.Funcs(f.functions()), nil
}
