// Package console serves the pages that people use. A page calls the operations
// that the API does, with the visitor's token, and renders what they give. It
// holds no rule about who may do what, and must not import policy or store.
package console

import (
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/ops"
)

// Options is what the console must know of its server.
type Options struct {
	Logger       *slog.Logger
	Clock        clockwork.Clock // the real one if nil
	RequestBytes int64
	HTTPS        bool   // browsers reach it over TLS, perhaps a proxy's
	LoginURL     string // starts a sign-in with the identity provider, if there is one
	Demo         bool   // every page says that the fleet is scripted
}

type console struct {
	Options
	node      *ops.Node
	mux       *http.ServeMux
	templates sync.Map // of a template's name to its chan *renderer, which holds those that are idle
}

// Register adds the console to mux, and gives the handler to serve in its place. It parses nothing until a page is asked for.
func Register(mux *http.ServeMux, node *ops.Node, opts Options) http.Handler {
	if opts.Clock == nil {
		opts.Clock = clockwork.NewRealClock()
	}
	s := &console{Options: opts, node: node, mux: mux}

	s.page("/{$}", s.now)
	s.page("/inbox", s.inbox)
	s.page("/boards", s.boards)
	s.page("/boards/{name}", s.boards)
	s.page("/direct", s.direct)
	s.page("/threads/{id}", anywhere(s.thread))
	s.page("/posts/{id}", anywhere(s.history))
	s.page("/search", s.search)
	s.page("/tasks", s.tasks)
	s.page("/tasks/{id}", anywhere(s.task))
	s.page("/proposals", s.proposals)
	s.page("/proposals/{id}", anywhere(s.proposal))
	s.page("/asks", s.asks)
	s.page("/asks/{id}", anywhere(s.ask))
	s.page("/alerts", s.alerts)
	s.page("/alerts/{id}", anywhere(s.alert))
	s.page("/signals", s.signals)
	s.page("/findings", s.findings)
	s.page("/findings/{id}", anywhere(s.finding))
	s.page("/resources", s.resources)
	s.page("/resources/{name}", anywhere(s.resource))
	s.page("/resources/{name}/settings", anywhere(s.settings))
	s.page("/new-resource", s.newResource)
	s.page("/traffic", s.traffic)
	s.page("/leases", s.leases)
	s.page("/holds", s.holds)
	s.page("/usage", s.usage)
	s.page("/fleet", s.fleet)
	s.page("/families/{name}", anywhere(s.family))
	s.page("/principals/{name}", anywhere(s.principal))
	s.page("/contacts", s.contacts)
	s.page("/invites", s.invites)
	s.page("/spaces", s.spaces)
	s.page("/spaces/{name}", s.space)
	s.page("/moderation", s.moderation)
	s.page("/log", s.log)
	s.page("/webhooks", s.webhooks)

	s.signedIn("GET /log/export", s.export)
	s.signedIn("GET /log/checkpoint", s.checkpoint)
	s.signedIn("GET /files/{id}", s.download)
	s.signedIn("GET /live", s.live)
	s.signedIn("GET /frame", s.frameAlone)
	s.signedIn("POST /policy-in-words", s.policyInWords)
	s.signedIn("POST /pick", s.pick)
	s.signedIn("POST /sign-out", s.signOut)

	s.handle("GET "+api.SignInPath, s.offerSignIn)
	s.handle("POST "+api.SignInPath, s.signIn)
	s.handle("GET /static/{name}", serveStatic)
	return s.withUnknown(mux)
}

// withUnknown gives a browser a page where mux has no route. Programs, and all addresses of the API, still get its problem.
func (s *console) withUnknown(mux *http.ServeMux) http.Handler {
	unknown := guardedHeaders(s.asVisitor(func(v *visit) {
		s.serve(v, func(v *visit) page {
			v.fail(api.Errorf(api.CodeNotFound, "there is no page at this address"))
			return page{}
		})
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/v1/") {
			if _, pattern := mux.Handler(r); pattern == "/" {
				r.Pattern = pattern
				unknown(w, r)
				return
			}
		}
		mux.ServeHTTP(w, r)
	})
}

// contentPolicy allows our own script, stylesheet and icon, and nothing inline.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// handle adds a route. Requests from other sites are refused before it, by the server's guard.
func (s *console) handle(pattern string, serve http.HandlerFunc) {
	s.mux.HandleFunc(pattern, guardedHeaders(serve))
}

func guardedHeaders(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		serve(w, r)
	}
}
