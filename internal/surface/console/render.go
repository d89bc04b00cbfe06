package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"

	"example.org/commons/internal/surface/httpio"
)

//go:embed templates static
var embedded embed.FS

// renderer is a page's parsed template, whose functions see the one visit that it serves at a time.
type renderer struct {
	*visit
	template *template.Template
}

// mostIdle is how many renderers of one template are kept.
const mostIdle = 4

func (s *console) render(v *visit, f frame) {
	f.Demo = s.Demo
	html, err := s.execute(v, f)
	if err == nil && f.Refusal != nil {
		html, err = refill(html, f.Refusal)
	}
	if err != nil {
		httpio.WriteProblem(v.w, httpio.Problem(v.r.Context(), s.Logger, v.r.Pattern, err))
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(f.status, http.StatusOK))
	_, _ = v.w.Write(reveal(html)) // nobody is left to tell
}

func (s *console) execute(v *visit, f frame) (_ []byte, err error) {
	stored, _ := s.templates.LoadOrStore(f.Template, make(chan *renderer, mostIdle))
	idle := stored.(chan *renderer)
	var r *renderer
	select {
	case r = <-idle:
	default:
		r = &renderer{}
		r.template, err = template.New("frame.html").Funcs(s.functions(r)).
			ParseFS(embedded, "templates/frame.html", "templates/*parts.html", "templates/"+f.Template+".html")
		if err != nil {
			return nil, err
		}
	}
	var html bytes.Buffer
	r.visit = v
	err = r.template.Execute(&html, f)
	r.visit = nil
	select {
	case idle <- r:
	default:
	}
	return html.Bytes(), err
}
