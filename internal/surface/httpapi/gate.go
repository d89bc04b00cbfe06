package httpapi

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/gateway"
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
	pass, err := s.askGate(w, r, call)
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
	h.Set(api.HeaderReason, httpio.HeaderText(problem.Error()))
	if problem.Status == http.StatusUnauthorized && proxied(r) {
		h.Set("WWW-Authenticate", `Basic realm="commons"`) // git and pip send a password only when asked
	}
	httpio.WriteProblem(w, problem)
}

func (s *surface) askGate(w http.ResponseWriter, r *http.Request, call engine.Call) (api.Pass, error) {
	if proxied(r) {
		return s.node.Gateway.ForwardAuth(r.Context(), gateway.Caller{Token: call.Token, Address: s.clientOf(r).String()}, forwarded(r))
	}
	in := api.GateRequest{Resource: r.PathValue("resource")}
	if r.URL.RawQuery != "" || r.ContentLength != 0 {
		in = api.GateRequest{}
		err := decode(w, r, []string{"resource"}, s.requestBytes, &in)
		if e, ok := errors.AsType[*api.Error](err); ok {
			return api.Pass{}, s.badInput(r, call, e.WithStatus(http.StatusForbidden))
		}
		if err != nil {
			return api.Pass{}, err
		}
	}
	return engine.Do(r.Context(), s.node.Engine, call, api.Gate, in)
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
