package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"example.org/commons/internal/ops/gateway"
	"example.org/commons/internal/text/headers"
)

// These read what a proxy says of its client's request. The client can add any header that the proxy does not set itself.

func hasSuffix(r *http.Request) bool { return strings.HasSuffix(r.Pattern, "/") }

func proxied(r *http.Request) bool {
	return r.Method != http.MethodGet || hasSuffix(r) ||
		slices.ContainsFunc([]string{"X-Forwarded-Method", "X-Forwarded-Uri", "X-Original-Method", "X-Original-Uri"},
			func(name string) bool { return len(r.Header.Values(name)) > 0 })
}

// upgradeSigns has more than Upgrade, which nginx and Traefik leave out unless they are told
// otherwise. They do pass on the rest of a handshake: a WebSocket's, HTTP/2's, or kubectl's for SPDY.
var upgradeSigns = []string{
	"Upgrade", "X-Forwarded-Upgrade",
	"Sec-Websocket-Key", "Sec-Websocket-Key1", "Sec-Websocket-Version", "Sec-Websocket-Protocol", "Http2-Settings", "X-Stream-Protocol-Version",
}

// upgrades reports whether a request starts as a GET, and can then carry anything.
func upgrades(r *http.Request) bool {
	return slices.ContainsFunc(anySpelling(r, upgradeSigns), func(value string) bool { return value != "" })
}

// onlyReads reports whether a proxied request's method is known, and every sign of it is safe.
func onlyReads(r *http.Request) bool {
	forwarded := r.Header.Values("X-Forwarded-Method")
	if len(forwarded) == 0 && !hasSuffix(r) || upgrades(r) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(forwarded, anySpelling(r, headers.MethodOverrides), []string{r.Method}), func(method string) bool {
		return method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions
	})
}

// forwarded gives a method or a target only where all signs of it agree. The record gets them all.
func forwarded(r *http.Request) gateway.Forwarded {
	methods, targets := signs(r, "X-Forwarded-Method", "X-Original-Method"), signs(r, "X-Forwarded-Uri", "X-Original-Uri")
	if hasSuffix(r) || r.Method != http.MethodGet {
		methods = append(methods, r.Method)
	}
	if hasSuffix(r) {
		_, suffix, _ := strings.Cut(strings.TrimPrefix(r.RequestURI, GatePrefix), "/")
		targets = append(targets, "/"+suffix)
	}
	if len(methods) > 0 {
		methods = append(methods, anySpelling(r, headers.MethodOverrides)...)
	}
	if len(targets) > 0 {
		targets = append(targets, anySpelling(r, headers.PathOverrides)...)
	}
	methods, targets = slices.Compact(methods), slices.Compact(targets)
	f := gateway.Forwarded{Resource: r.PathValue("resource"), Upgrade: upgrades(r), OnlyReads: onlyReads(r)}
	if len(methods) == 1 && len(targets) == 1 {
		f.Method, f.Target = methods[0], targets[0]
	}
	for name := range r.Header {
		if headers.Disguised(name) {
			f.Disguised = name
		}
	}
	f.What = cmp.Or(strings.Join(methods, "|"), "?") + " " + origin(r) + cmp.Or(strings.Join(targets, " | "), "/?")
	return f
}

func signs(r *http.Request, headers ...string) (values []string) {
	for _, name := range headers {
		values = append(values, r.Header.Values(name)...)
	}
	return values
}

// anySpelling gives the values of all that a service could read as one of some headers.
func anySpelling(r *http.Request, names []string) (values []string) {
	for name, some := range r.Header {
		if headers.Among(name, names) {
			values = append(values, some...)
		}
	}
	slices.Sort(values)
	return values
}

// origin gives the scheme and host that the client asked for, if the proxy says.
func origin(r *http.Request) string {
	const longest = 260
	host := r.Header.Get("X-Forwarded-Host")
	if host == "" || len(host) > longest || strings.ContainsAny(host, "/?# ") {
		return ""
	}
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + host
	}
	return "http://" + host
}
