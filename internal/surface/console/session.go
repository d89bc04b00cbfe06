package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/httpio"
)

const (
	sessionCookie = "session" // a human's token, which only the console takes from a cookie
	returnCookie  = "return"  // the page that was wanted before signing in
	spaceCookie   = "space"   // the one that the pages cover
	doneCookie    = "done"    // the answer to a form, for the next page
)

// cookie is named after the port, since browsers share cookies between the servers on one host.
func (o Options) cookie(r *http.Request, name, value string, life time.Duration) *http.Cookie {
	name = "commons" + (&url.URL{Host: r.Host}).Port() + "-" + name
	if o.HTTPS {
		name = "__Host-" + name
	}
	return &http.Cookie{ //nolint:gosec // Secure wherever there is TLS. Lax, so that a link in a chat message opens signed in.
		Name: name, Value: url.QueryEscape(value), Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: o.HTTPS, SameSite: http.SameSiteLaxMode,
	}
}

// Session gives the token in a request's cookie, or "".
func (o Options) Session(r *http.Request) string { return o.readCookie(r, sessionCookie) }

func (o Options) readCookie(r *http.Request, name string) string {
	c, err := r.Cookie(o.cookie(r, name, "", 0).Name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(c.Value) // one that we did not write is as none
	return value
}

func (s *console) takeCookie(w http.ResponseWriter, r *http.Request, name string) string {
	value := s.readCookie(r, name)
	if value != "" {
		http.SetCookie(w, s.cookie(r, name, "", -time.Second))
	}
	return value
}

// local gives the path and query of an address, so that no redirect leaves this server.
func local(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.RequestURI(), "/") || strings.HasPrefix(u.RequestURI(), "//") {
		return "/"
	}
	return u.RequestURI()
}

// signedIn adds a route for people who are signed in.
func (s *console) signedIn(pattern string, serve func(*visit)) { s.handle(pattern, s.asVisitor(serve)) }

// asVisitor turns strangers away. An error that serve leaves in the visit becomes the page.
func (s *console) asVisitor(serve func(*visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{w: w, r: r, node: s.node, call: engine.Call{Token: s.Session(r)}, picked: s.readCookie(r, spaceCookie), opened: map[string]bool{}}
		v.me = must(v, api.Whoami, api.None{})
		if code := api.CodeOf(v.err); code == api.CodeUnauthenticated || code == api.CodeSuspended || v.err == nil && v.me.Kind != api.Human {
			s.turnAway(v)
			return
		}
		if v.err == nil {
			serve(v)
		}
		if v.err != nil {
			s.showProblem(v)
		}
	}
}

type signInPage struct {
	Code, LoginURL string
	Problem        *api.Error
	Lost           []string // what a form held when its session had ended
}

func (s *console) showSignIn(w http.ResponseWriter, r *http.Request, status int, data signInPage) {
	data.LoginURL = s.LoginURL
	s.render(&visit{w: w, r: r}, frame{page: page{Template: "signin", Title: "Sign in", Data: data, status: status}})
}

// turnAway asks the visitor to sign in, and then leads back to the page, where a draft is put back into its form.
func (s *console) turnAway(v *visit) {
	var data signInPage
	if v.r.Method == http.MethodPost {
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, s.RequestBytes)
		_ = v.r.ParseMultipartForm(s.RequestBytes) // what cannot be read cannot be given back
		data.Lost = typed(v.r.PostForm)
	}
	isPage := v.r.Method != http.MethodPost || v.r.PostForm.Has(operationField)
	if isPage && navigates(v.r) {
		http.SetCookie(v.w, s.cookie(v.r, returnCookie, v.r.URL.RequestURI(), time.Hour))
	}
	s.showSignIn(v.w, v.r, http.StatusUnauthorized, data)
}

// navigates tells a person's request from one that a page makes to update itself.
func navigates(r *http.Request) bool {
	return r.Header.Get("Commons-Update") == "" && r.URL.Path != "/favicon.ico"
}

// offerSignIn leaves the code unused, since chat programs and scanners fetch links.
func (s *console) offerSignIn(w http.ResponseWriter, r *http.Request) {
	s.showSignIn(w, r, http.StatusOK, signInPage{Code: r.URL.Query().Get("code")})
}

func (s *console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, s.RequestBytes)
	code := strings.TrimSpace(r.PostFormValue("code"))
	if link, err := url.Parse(code); err == nil { // a whole link may be pasted
		code = cmp.Or(link.Query().Get("code"), code)
	}
	session, err := engine.Do(r.Context(), s.node.Engine, engine.Call{Key: r.PostFormValue(keyField)}, api.SignIn, api.SignInRequest{Code: code})
	if err != nil {
		problem := httpio.Problem(r.Context(), s.Logger, r.Pattern, err)
		s.showSignIn(w, r, problem.Status, signInPage{Problem: problem})
		return
	}
	http.SetCookie(w, s.cookie(r, sessionCookie, session.Token, session.ExpiresAt.Sub(s.Clock.Now())))
	s.takeCookie(w, r, spaceCookie) // it may be another person's
	http.Redirect(w, r, local(s.takeCookie(w, r, returnCookie)), http.StatusSeeOther)
}

func (s *console) signOut(v *visit) {
	if must(v, api.RevokeToken, api.ByID{ID: v.me.TokenID}); v.err == nil {
		s.takeCookie(v.w, v.r, sessionCookie)
		http.Redirect(v.w, v.r, api.SignInPath, http.StatusSeeOther)
	}
}
