// Package httpapi serves the routes of package api over HTTP, and describes them
// in OpenAPI. It decodes, calls the core and encodes. It holds no rule.
package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/core"
	"example.org/commons/internal/surface/httpio"
	"example.org/commons/internal/text/input"
)

type surface struct {
	core         *core.Core
	log          *slog.Logger
	requestBytes int64
	mux          *http.ServeMux
	operations   []describer
}

// Register adds the API's routes to mux, with /openapi.json and a problem for
// every request that nothing else on mux takes.
func Register(mux *http.ServeMux, c *core.Core, log *slog.Logger, requestBytes int64) {
	s := &surface{core: c, log: log, requestBytes: requestBytes, mux: mux}
	s.routes()
	document := sync.OnceValues(s.openAPI)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		doc, err := document()
		s.reply(w, r, doc, err)
	})
	mux.HandleFunc("/", s.noRoute)
}

var pathField = regexp.MustCompile(`\{(\w+)\}`)

// handle serves a route with the core's method for it.
func handle[In, Out any](s *surface, route api.Route[In, Out], op func(context.Context, core.Call, In) (Out, error)) {
	s.mux.HandleFunc(route.Method+" "+route.Path, serve(s, route, op))
}

// serve describes a route, and gives its handler.
func serve[In, Out any](s *surface, route api.Route[In, Out], op func(context.Context, core.Call, In) (Out, error)) http.HandlerFunc {
	var inPath []string
	for _, m := range pathField.FindAllStringSubmatch(route.Path, -1) {
		inPath = append(inPath, m[1])
	}
	s.operations = append(s.operations, describe(route, inPath))
	return func(w http.ResponseWriter, r *http.Request) {
		call := core.Call{Token: httpio.Token(r), Key: r.Header.Get(api.HeaderIdempotencyKey)}
		in, err := decode[In](w, r, inPath, s.requestBytes)
		if err != nil {
			// A stranger learns only that it needs a token.
			if denied := s.core.Authenticate(r.Context(), call); denied != nil {
				err = denied
			}
			s.reply(w, r, nil, err)
			return
		}
		out, err := op(r.Context(), call, in)
		s.reply(w, r, out, err)
	}
}

// handlePublic serves a route whose body holds the caller's credential.
func handlePublic[In, Out any](s *surface, route api.Route[In, Out], op func(context.Context, core.Call, In) (Out, error)) {
	s.operations = append(s.operations, needingNoToken(describe(route, nil)))
	s.mux.HandleFunc(route.Method+" "+route.Path, func(w http.ResponseWriter, r *http.Request) {
		var out Out
		in, err := decode[In](w, r, nil, s.requestBytes)
		if err == nil {
			out, err = op(r.Context(), core.Call{Key: r.Header.Get(api.HeaderIdempotencyKey)}, in)
		}
		s.reply(w, r, out, err)
	})
}

func decode[In any](w http.ResponseWriter, r *http.Request, inPath []string, limit int64) (in In, err error) {
	if err := input.CheckKey(api.HeaderIdempotencyKey, r.Header.Get(api.HeaderIdempotencyKey)); err != nil {
		return in, err
	}
	body, err := httpio.ReadBody(w, r, limit)
	if err != nil {
		return in, err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return in, api.Errorf(api.CodeMalformed, "the URL's query is not well formed").WithHint("Percent-encode each value.")
	}
	var params []input.Param
	for _, name := range inPath {
		params = append(params, input.Param{Name: name, Value: r.PathValue(name)})
	}
	for name, values := range query {
		for _, value := range values {
			params = append(params, input.Param{Name: name, Value: value})
		}
	}
	return input.Decode[In](body, params...)
}

func (s *surface) reply(w http.ResponseWriter, r *http.Request, out any, err error) {
	if note, ok := out.(api.Checkpoint); ok && err == nil {
		httpio.WriteText(w, string(note))
		return
	}
	if err == nil {
		err = httpio.WriteJSON(w, out)
	}
	if err != nil {
		httpio.WriteProblem(w, httpio.Problem(r.Context(), s.log, r.Pattern, err))
	}
}

func (s *surface) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		httpio.WriteProblem(w, api.Errorf(api.CodeNotFound, "Commons has no such route").WithHint("GET /openapi.json lists the routes. MCP is at /mcp."))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	httpio.WriteProblem(w, api.Errorf(api.CodeMalformed, "this route does not take that method").
		WithStatus(http.StatusMethodNotAllowed).WithHint("Use %s.", strings.Join(allowed, " or ")))
}
