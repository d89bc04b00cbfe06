package httpapi

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/httpio"
)

// gate answers programs and proxies. A proxy may use any method and append its
// client's path, and then nothing in the query is ours to read.
func (s *surface) gate(w http.ResponseWriter, r *http.Request) {
	call := engine.Call{Token: httpio.Token(r)}
	// Only the gate takes a password, which a browser would send unasked.
	if _, password, ok := r.BasicAuth(); ok && call.Token == "" {
		call.Token = password
	}
	in := api.GateRequest{Resource: r.PathValue("resource"), Read: onlyReads(r)}
	var pass api.Pass
	var err error
	if (r.URL.RawQuery != "" || r.ContentLength != 0) && !proxied(r) {
		in = api.GateRequest{}
		err = decode(w, r, []string{"resource"}, s.requestBytes, &in)
	}
	if e, ok := errors.AsType[*api.Error](err); ok {
		err = s.badInput(r, call, e.WithStatus(http.StatusForbidden))
	} else if err == nil {
		pass, err = engine.Do(r.Context(), s.node.Engine, call, api.Gate, in)
	}
	h := w.Header()
	if err == nil {
		// Always all three, or a client's own could pass through the proxy.
		h.Set(api.HeaderPrincipal, pass.Principal)
		h.Set(api.HeaderLease, strconv.FormatInt(pass.Lease, 10))
		h.Set(api.HeaderProposal, strconv.FormatInt(pass.Proposal, 10))
		s.reply(w, r, pass, nil)
		return
	}
	problem := httpio.Problem(r.Context(), s.log, r.Pattern, err)
	h.Set(api.HeaderReason, headerText(problem.Error()))
	if problem.Status == http.StatusUnauthorized && proxied(r) {
		h.Set("WWW-Authenticate", `Basic realm="commons"`) // git and pip send a password only when asked
	}
	httpio.WriteProblem(w, problem)
}

func hasSuffix(r *http.Request) bool { return strings.HasSuffix(r.Pattern, "/") }

func proxied(r *http.Request) bool {
	return r.Method != http.MethodGet || hasSuffix(r) ||
		slices.ContainsFunc([]string{"X-Forwarded-Method", "X-Forwarded-Uri", "X-Original-Method", "X-Original-Uri"},
			func(name string) bool { return len(r.Header.Values(name)) > 0 })
}

// onlyReads reports whether a proxied request's method is known, and every sign of it is safe.
// An upgrade starts as a GET, and can then carry anything.
func onlyReads(r *http.Request) bool {
	forwarded := r.Header.Values("X-Forwarded-Method")
	if len(forwarded) == 0 && !hasSuffix(r) || r.Header.Get("Upgrade") != "" || r.Header.Get("Sec-WebSocket-Key") != "" {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(forwarded, r.Header.Values("X-HTTP-Method-Override"), []string{r.Method}), func(method string) bool {
		return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
	})
}

// headerText keeps to printable ASCII, and to what fits a proxy's header buffer.
func headerText(text string) string {
	const most = 900
	text = strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, text)
	return text[:min(len(text), most)]
}

// GatePrefix starts the path of every call to the gate.
const GatePrefix = "/v1/gate/"

// DropGateSuffix removes the path that a proxy has appended to the gate's. The
// mux would answer one such as /a//b with a redirect, and /../b could name another resource.
func DropGateSuffix(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if rest, ok := strings.CutPrefix(r.URL.Path, GatePrefix); ok {
			if resource, _, ok := strings.Cut(rest, "/"); ok {
				r.URL.Path, r.URL.RawPath = GatePrefix+resource+"/", ""
			}
		}
		next.ServeHTTP(w, r)
	})
}
