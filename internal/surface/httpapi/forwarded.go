package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"example.org/commons/internal/ops/gateway"
)

// These read what a proxy says of its client's request. The client can add any header that the proxy does not set itself.

func hasSuffix(r *http.Request) bool { return strings.HasSuffix(r.Pattern, "/") }

func proxied(r *http.Request) bool {
	return r.Method != http.MethodGet || hasSuffix(r) ||
		slices.ContainsFunc([]string{"X-Forwarded-Method", "X-Forwarded-Uri", "X-Original-Method", "X-Original-Uri"},
			func(name string) bool { return len(r.Header.Values(name)) > 0 })
}

// upgrades reports whether a request starts as a GET, and can then carry anything.
func upgrades(r *http.Request) bool {
	return r.Header.Get("Upgrade") != "" || r.Header.Get("Sec-WebSocket-Key") != ""
}

// onlyReads reports whether a proxied request's method is known, and every sign of it is safe.
func onlyReads(r *http.Request) bool {
	forwarded := r.Header.Values("X-Forwarded-Method")
	if len(forwarded) == 0 && !hasSuffix(r) || upgrades(r) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(forwarded, r.Header.Values("X-HTTP-Method-Override"), []string{r.Method}), func(method string) bool {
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
		methods = append(methods, signs(r, "X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override")...)
	}
	methods, targets = slices.Compact(methods), slices.Compact(targets)
	f := gateway.Forwarded{Resource: r.PathValue("resource"), Upgrade: upgrades(r), OnlyReads: onlyReads(r)}
	if len(methods) == 1 && len(targets) == 1 {
		f.Method, f.Target = methods[0], targets[0]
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
