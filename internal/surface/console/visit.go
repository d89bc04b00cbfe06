package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

// visit is one request of a person who is signed in. It keeps the first error, so that a page reads as a list of calls.
type visit struct {
	w    http.ResponseWriter
	r    *http.Request
	node *ops.Node
	call engine.Call
	me   api.Identity
	err  error

	cursor  string          // of the feed, from before the page was built
	key     string          // of the forms on this visit's page
	opened  map[string]bool // what opens has found
	refused *refusal        // of the form that it sent

	purview
	picked  string      // the space that this browser has asked for
	counted *api.Counts // in the space that is picked
	looked  bool
}

// fail keeps err, unless the visit has failed before.
func (v *visit) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

func do[In, Out any](v *visit, route api.Route[In, Out], in In) (Out, error) {
	return engine.Do(v.r.Context(), v.node.Engine, v.call, route, in)
}

// must calls an operation that the page cannot do without.
func must[In, Out any](v *visit, route api.Route[In, Out], in In) (out Out) {
	if v.err == nil {
		out, v.err = do(v, route, in)
	}
	return out
}

// may calls an operation for a part of the page, which is nil if it is not for this visitor.
func may[In, Out any](v *visit, route api.Route[In, Out], in In) *Out {
	if v.err != nil {
		return nil
	}
	out, err := do(v, route, in)
	if err == nil {
		return &out
	}
	if e, ok := errors.AsType[*api.Error](err); !ok || e.Status != http.StatusForbidden && e.Status != http.StatusNotFound {
		v.err = err
	}
	return nil
}

// filtered is for a list that has a form of filters. If one is mistyped, it gives nil, and the page shows the error in that form.
func filtered[In, Out any](v *visit, route api.Route[In, Out], in In) *Out {
	out := must(v, route, in)
	if e, ok := errors.AsType[*api.Error](v.err); ok && (e.Code == api.CodeInvalid || e.Code == api.CodeNotFound) && v.refused == nil {
		v.refused, v.err = &refusal{Error: e, form: v.r.URL.Query()}, nil
		return nil
	}
	if v.err != nil {
		return nil
	}
	return &out
}

// asked reads the named parts of the path and the query, as the API would.
func asked[In any](v *visit, names ...string) In {
	values := url.Values{}
	for _, name := range names {
		values.Set(name, cmp.Or(v.r.PathValue(name), v.r.URL.Query().Get(name)))
	}
	var in In
	v.fail(decode(values, &in))
	return in
}

// link gives this page's address with one part of the query changed, or "" for no value.
func (v *visit) link(name, value string) string {
	if value == "" {
		return ""
	}
	query := v.r.URL.Query()
	query.Set(name, value)
	return v.r.URL.EscapedPath() + "?" + query.Encode()
}
