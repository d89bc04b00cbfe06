package policy

import (
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// Route is the way through the gateway to a resource.
type Route struct {
	ID       int64 // the event that last changed it
	Resource string
	Hosts    []string
	Private  bool
	Inspect  bool
	Reads    Patterns
	Denied   Patterns
	CA       string

	HeaderNames                   []string
	HasPostgres, HasPostgresReads bool
	Sealed                        []byte // its RouteSecrets
}

// RouteSecrets is what no reply, event or backup holds in the clear.
type RouteSecrets struct {
	Headers       http.Header `json:"headers,omitempty"`
	Postgres      string      `json:"postgres,omitempty"`
	PostgresReads string      `json:"postgres_reads,omitempty"`
}

// NewRoute reads a request to set a route. No error repeats a secret.
func NewRoute(resource string, in api.RouteRequest) (r Route, s RouteSecrets, err error) {
	s = RouteSecrets{Postgres: strings.TrimSpace(in.Postgres), PostgresReads: strings.TrimSpace(in.PostgresReads)}
	r = Route{Resource: resource, Private: in.Private, HasPostgres: s.Postgres != "", HasPostgresReads: s.PostgresReads != ""}
	if r.Hosts, err = ParseHostPatterns("hosts", in.Hosts); err != nil {
		return r, s, err
	}
	if r.Reads, err = ParsePatterns("read_requests", in.ReadRequests); err != nil {
		return r, s, err
	}
	if r.Denied, err = ParsePatterns("denied_requests", in.DeniedRequests); err != nil {
		return r, s, err
	}
	if s.Headers, err = parseHeaders(in.Headers); err != nil {
		return r, s, err
	}
	if r.CA, err = parseCertificates(in.CA); err != nil {
		return r, s, err
	}
	r.HeaderNames = slices.Sorted(maps.Keys(s.Headers))
	hasPatterns := len(r.Reads)+len(r.Denied) > 0
	r.Inspect = in.Inspect || len(s.Headers) > 0 || hasPatterns
	switch {
	case len(r.Hosts) == 0 && len(s.Headers) > 0:
		return r, s, api.Invalid("hosts", "must name where the headers are to go")
	case len(r.Hosts) == 0 && !hasPatterns && !r.HasPostgres && !r.HasPostgresReads:
		return r, s, api.Invalid("hosts", "or a PostgreSQL URL must say where the route leads")
	}
	return r, s, nil
}

// KeepSecrets gives a request with r's secrets in place of those that it leaves out.
// Whoever does not know a secret cannot thereby send it somewhere else.
func (r Route) KeepSecrets(s RouteSecrets, in api.RouteRequest) (api.RouteRequest, error) {
	hosts, err := ParseHostPatterns("hosts", in.Hosts)
	if err != nil {
		return in, err
	}
	ca, err := parseCertificates(in.CA)
	if err != nil {
		return in, err
	}
	keepsHeaders := len(s.Headers) > 0 && strings.TrimSpace(strings.Join(in.Headers, "")) == ""
	keepsURL := s.Postgres != "" && strings.TrimSpace(in.Postgres) == "" || s.PostgresReads != "" && strings.TrimSpace(in.PostgresReads) == ""
	if keepsHeaders && (in.Private && !r.Private || slices.ContainsFunc(hosts, func(h string) bool { return !slices.Contains(r.Hosts, h) })) {
		return in, api.Invalid("headers", "must be given again, since they would reach a new host")
	}
	if (keepsHeaders || keepsURL) && ca != "" && ca != r.CA {
		return in, api.Invalid("ca", "can change only if the route's secrets are given again")
	}
	if keepsHeaders {
		in.Headers = nil
		for _, name := range r.HeaderNames {
			for _, value := range s.Headers[name] {
				in.Headers = append(in.Headers, name+": "+value)
			}
		}
	}
	in.Postgres, in.PostgresReads = UnlessBlank(in.Postgres, s.Postgres), UnlessBlank(in.PostgresReads, s.PostgresReads)
	return in, nil
}

var (
	headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}$")
	// transportHeaders say where a request goes and where it ends.
	transportHeaders = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding", "Upgrade", "Te", "Trailer", "Keep-Alive", "Proxy-Authorization"}
)

func parseHeaders(in []string) (http.Header, error) {
	const mostBytes = 32 << 10
	text := strings.Join(in, "\n")
	if len(text) > mostBytes {
		return nil, api.Invalid("headers", "may have at most %d bytes in all", mostBytes)
	}
	headers, n := http.Header{}, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		n++
		name, value, _ := strings.Cut(line, ":")
		name, value = http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)
		switch {
		case !headerName.MatchString(name) || value == "" || strings.ContainsFunc(value, unicode.IsControl):
			return nil, api.Invalid("headers", "must each be Name: value, and item %d is not", n)
		case slices.Contains(transportHeaders, name):
			return nil, api.Invalid("headers", "cannot set %s", name)
		}
		headers.Add(name, value)
	}
	return headers, nil
}

// parseCertificates keeps only the certificates, and refuses a key that was pasted along.
func parseCertificates(text string) (string, error) {
	var kept []byte
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return "", api.Invalid("ca", "must hold only certificates, and has something else, perhaps a key")
		}
		kept = append(kept, pem.EncodeToMemory(block)...)
	}
	if kept == nil && strings.TrimSpace(text) != "" {
		return "", api.Invalid("ca", "must be certificates in PEM form, from -----BEGIN CERTIFICATE----- on")
	}
	return string(kept), nil
}

// HasSecrets reports whether the route has anything to seal.
func (r Route) HasSecrets() bool {
	return len(r.HeaderNames) > 0 || r.HasPostgres || r.HasPostgresReads
}

// Settings gives all of the route but its secrets.
func (r Route) Settings() api.RouteSettings {
	return api.RouteSettings{
		Hosts: r.Hosts, Private: r.Private, Inspect: r.Inspect, HeaderNames: r.HeaderNames, ReadRequests: r.Reads.Strings(),
		DeniedRequests: r.Denied.Strings(), CA: r.CA, HasPostgres: r.HasPostgres, HasPostgresReads: r.HasPostgresReads,
	}
}

// Act gives what the gate must be asked about a request on the route.
func (r Route) Act(request Request) Act {
	read := !request.Upgrade && (request.safeMethod() || r.Reads.Cover(request))
	return Act{Resource: r.Resource, Read: read, Request: &request}
}

// Denies refuses a request that never passes on the route.
func (r Route) Denies(request Request) error {
	// The answer to TRACE would show the route's headers.
	if !r.Denied.Touch(request) && (request.Method != http.MethodTrace || len(r.HeaderNames) == 0) {
		return nil
	}
	e := api.Errorf(api.CodeForbidden, "the route of %s never lets this request pass", r.Resource)
	return next.Hint(e, next.Ask(), "Do not look for another way. If you need it, ask a human with")
}
