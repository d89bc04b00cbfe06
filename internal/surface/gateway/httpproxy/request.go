package httpproxy

import (
	"net/http"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/text/headers"
)

// target gives a request's path and query, byte for byte.
func target(r *http.Request) string {
	if r.URL.Scheme == "" || strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	_, rest, _ := strings.Cut(r.RequestURI, "://")
	switch i := strings.IndexAny(rest, "/?#"); {
	case i < 0:
		return "/"
	case rest[i] == '/':
		return rest[i:]
	default:
		return "/" + rest[i:]
	}
}

// doubt refuses a request that an upstream could take for another, or that would show it the caller's token.
func doubt(r *http.Request, token string) error {
	if strings.EqualFold(r.Method, http.MethodConnect) { // net/http would send its body on with no length, to be read as further requests
		return api.Errorf(api.CodeMalformed, "a tunnel cannot be opened within a tunnel").WithHint("Open a tunnel for each host.")
	}
	for name, values := range r.Header {
		overriding := headers.Among(name, headers.MethodOverrides) || headers.Among(name, headers.PathOverrides)
		if overriding && slices.ContainsFunc(values, func(value string) bool { return value != r.Method }) {
			return api.Errorf(api.CodeMalformed, "the request has the header %s, and so may not be what it says", name).WithHint("Send the real method and path.")
		}
	}
	if token != "" && strings.Contains(r.RequestURI, token) {
		return api.Errorf(api.CodeSecretDetected, "the URL has your Commons token in it").WithHint("The token is only for the proxy. The gateway adds the upstream's own credentials.")
	}
	return nil
}

// dropOwnHeaders removes what is meant for Commons, and any claim to have come from it.
func dropOwnHeaders(h http.Header, token string) {
	hasToken := func(value string) bool {
		scheme, credentials, _ := strings.Cut(value, " ")
		return strings.Contains(value, token) || strings.EqualFold(scheme, "Basic") && strings.Contains(basic(scheme, strings.TrimSpace(credentials)), token)
	}
	for name, values := range h {
		if headers.Own(name) || slices.ContainsFunc(values, hasToken) {
			delete(h, name)
		}
	}
}

// declineH2C leaves a request that only offers HTTP/2 in the clear as a plain one, since all after that would be unseen.
func declineH2C(h http.Header) {
	if strings.Contains(strings.ToLower(strings.Join(h["Upgrade"], ",")), "h2") {
		h.Del("Upgrade")
		h.Del("Http2-Settings")
	}
}
