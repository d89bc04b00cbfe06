package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/text/input"
)

// visit is one request of a person who is signed in. It keeps the first error, so that a page reads as a list of calls.
type visit struct {
	w    http.ResponseWriter
	r    *http.Request
	node *ops.Node
	call engine.Call
	me   api.Identity
	err  error

	purview
	picked string // the space that this browser has asked for
	looked bool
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

// decode reads a form into an operation's input. A blank field counts as left out, and one that starts with _ is the console's own.
func decode(values url.Values, in any) error {
	fields := input.SchemaOf(reflect.TypeOf(in).Elem()).Properties
	var params []input.Param
	for name, list := range values {
		for _, value := range list {
			if value == "" || strings.HasPrefix(name, "_") {
				continue
			}
			if field := fields[name]; field != nil && field.Items != nil {
				value = listOf(value)
			}
			params = append(params, input.Param{Name: name, Value: strings.ReplaceAll(value, "\r\n", "\n")})
		}
	}
	return input.DecodeInto(in, nil, params...)
}

// listOf reads names or scopes with commas or spaces between them.
func listOf(text string) string {
	list, _ := json.Marshal(append([]string{}, strings.Fields(strings.ReplaceAll(text, ",", " "))...)) // strings always encode
	return string(list)
}

func (v *visit) page() api.Page { return asked[api.Page](v, "cursor") }

// link gives this page's address with one part of the query changed, or "" for no value.
func (v *visit) link(name, value string) string {
	if value == "" {
		return ""
	}
	query := v.r.URL.Query()
	query.Set(name, value)
	return v.r.URL.EscapedPath() + "?" + query.Encode()
}

// more gives the address of a list's next page, if there is one.
func (v *visit) more(next api.Next) string { return v.link("cursor", next.Next) }
