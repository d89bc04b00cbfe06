package server

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"example.org/commons/internal/config"
)

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap serves http.ResponseController.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// observe counts and logs each request by its route. The URL is never logged,
// since a caller may have put a secret in it.
func observe(next http.Handler, m *metrics, proxies []config.Network, log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, reply := time.Now(), &statusWriter{w, http.StatusOK}
		next.ServeHTTP(reply, r)
		route, took := r.Pattern, time.Since(start)
		if !strings.Contains(route, " ") { // no route took it
			route = "none"
		}
		m.count(route, reply.status, took)
		level := slog.LevelDebug
		if reply.status == http.StatusUnauthorized { // it has no principal, so the event log lacks it
			level = slog.LevelInfo
		}
		if log.Enabled(r.Context(), level) {
			log.Log(r.Context(), level, "request", "route", route, "status", reply.status, "took", took, "client", clientAddr(r, proxies))
		}
	})
}

// clientAddr follows X-Forwarded-For back for as long as trusted proxies vouch for it.
func clientAddr(r *http.Request, proxies []config.Network) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	addr := peer.Addr().Unmap()
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(proxies, func(n config.Network) bool { return n.Contains(addr) }) {
			break
		}
		addr = before.Unmap().WithZone("")
	}
	return addr
}
