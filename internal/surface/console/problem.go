package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

type field struct{ Name, Value string }

// chosen are the fields that a page fills in, where a person types the rest.
var chosen = []string{"id", "revision", "proposal", "post", "reply_to", "action", "grant", "cursor", "waive_window", "keep_members", "outcome", "space", "force", "_back"}

func fields(form url.Values, keep func(name string) bool) (out []field) {
	for _, name := range slices.Sorted(maps.Keys(form)) {
		if keep(name) && name != "_key" && form.Get(name) != "" {
			out = append(out, field{name, form.Get(name)})
		}
	}
	return out
}

func typed(form url.Values) []field {
	return fields(form, func(name string) bool { return !slices.Contains(chosen, name) })
}

type problemPage struct {
	*api.Error
	Back, Retry   string
	Typed, Hidden []field
}

// showProblem says what went wrong, and gives back whatever was typed.
func (s *console) showProblem(v *visit) {
	data := problemPage{Error: httpio.Problem(v.r.Context(), s.Logger, v.r.Pattern, v.err), Back: v.back()}
	if form := v.r.PostForm; v.r.Method == http.MethodPost && form != nil {
		form.Set("_back", data.Back)
		data.Retry, data.Typed = v.r.URL.Path, typed(form)
		data.Hidden = fields(form, func(name string) bool { return slices.Contains(chosen, name) })
		if data.Field != "" && form.Get(data.Field) == "" {
			data.Typed = append(data.Typed, field{Name: data.Field})
		}
	}
	s.show(v, page{Template: "problem", Title: data.Title, Data: data, status: data.Status})
}
