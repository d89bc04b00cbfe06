// Package httpapi serves the registry's operations over HTTP, and describes them
// in OpenAPI. It decodes, calls and encodes. It holds no rule.
package httpapi

import (
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/surface/httpio"
	"example.org/commons/internal/text/input"
	"example.org/commons/internal/text/intake"
)

type surface struct {
	node         *ops.Node
	log          *slog.Logger
	requestBytes int64
	mux          *http.ServeMux
	clientOf     func(*http.Request) netip.Addr
}

// Register adds the API's routes to mux, with /openapi.json and a problem for
// every request that nothing else on mux takes. clientOf gives the address behind any trusted proxies.
func Register(mux *http.ServeMux, node *ops.Node, log *slog.Logger, requestBytes int64, clientOf func(*http.Request) netip.Addr) {
	s := &surface{node: node, log: log, requestBytes: requestBytes, mux: mux, clientOf: clientOf}
	own := s.ownHandlers()
	for _, op := range node.Operations() {
		d := op.Describe()
		handler := own[d.Name]
		if handler == nil {
			handler = s.json(op)
		}
		mux.HandleFunc(d.Method+" "+d.Path, handler)
	}
	mux.HandleFunc(api.Gate.Path, s.gate) // for a proxy, by any method
	mux.HandleFunc(api.Gate.Path+"/", s.gate)
	document := sync.OnceValues(s.openAPI)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		doc, err := document()
		s.reply(w, r, doc, err)
	})
	mux.HandleFunc("/", s.noRoute)
}

// ownHandlers has the operations that are more than JSON in and JSON out.
func (s *surface) ownHandlers() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		api.Gate.Name:             s.gate,
		api.Stream.Name:           s.stream,
		api.RecordSignal.Name:     s.signal(),
		api.TakeCloudEvents.Name:  s.foreign(intake.CloudEvents),
		api.TakeAlertmanager.Name: s.alertmanager,
		api.UploadFile.Name:       raw(s, api.UploadFile, s.upload),
		api.DownloadFile.Name:     raw(s, api.DownloadFile, s.download),
		api.Backup.Name:           raw(s, api.Backup, s.backup),
	}
}

var pathField = regexp.MustCompile(`\{(\w+)\}`)

func pathFields(path string) (names []string) {
	for _, m := range pathField.FindAllStringSubmatch(path, -1) {
		names = append(names, m[1])
	}
	return names
}

func callOf(r *http.Request) engine.Call {
	return engine.Call{Token: httpio.Token(r), Key: r.Header.Get(api.HeaderIdempotencyKey), Space: r.Header.Get(api.HeaderSpace)}
}

// json serves an operation whose input and reply are JSON.
func (s *surface) json(op engine.Operation) http.HandlerFunc {
	d := op.Describe()
	inPath := pathFields(d.Path)
	return func(w http.ResponseWriter, r *http.Request) {
		call, in := callOf(r), d.NewInput()
		if err := decode(w, r, inPath, s.requestBytes, in); err != nil {
			if d.TakesToken() {
				err = s.badInput(r, call, err)
			}
			s.reply(w, r, nil, err)
			return
		}
		out, err := op.Invoke(r.Context(), s.node.Engine, call, in)
		s.reply(w, r, out, err)
	}
}

// badInput gives the answer to a request that could not be read. A stranger learns only that it needs a token.
func (s *surface) badInput(r *http.Request, call engine.Call, complaint error) error {
	if denied := s.node.Authenticate(r.Context(), call); denied != nil {
		return denied
	}
	return complaint
}

// decode fills an operation's input from the path, the query and a body of at most limit bytes.
func decode(w http.ResponseWriter, r *http.Request, inPath []string, limit int64, in any) error {
	if err := input.CheckKey(api.HeaderIdempotencyKey, r.Header.Get(api.HeaderIdempotencyKey)); err != nil {
		return err
	}
	body, err := httpio.ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return api.Errorf(api.CodeMalformed, "the URL's query is not well formed").WithHint("Percent-encode each value.")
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
	return input.DecodeInto(in, body, params...)
}

func (s *surface) reply(w http.ResponseWriter, r *http.Request, out any, err error) {
	if note, ok := out.(api.Checkpoint); ok && err == nil {
		httpio.WriteText(w, string(note))
		return
	}
	if certificate, ok := out.(api.Certificate); ok && err == nil {
		httpio.WriteText(w, string(certificate))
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
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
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
