package accesslog

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// record has the fields of Caddy's lines and of Verdaccio's.
type record struct {
	Level   jsontext.Value `json:"level"`
	Message string         `json:"msg"`
	Status  int            `json:"status"`
	Request struct {
		Method string `json:"method"`
		URL    string `json:"url"`
		URI    string `json:"uri"`
		Host   string `json:"host"`
		// Caddy has had three names for the address.
		ClientIP   string    `json:"client_ip"`
		RemoteIP   string    `json:"remote_ip"`
		RemoteAddr string    `json:"remote_addr"`
		TLS        *struct{} `json:"tls"`
		Headers    struct {
			Agent []string `json:"User-Agent"`
		} `json:"headers"`
	} `json:"request"`

	TS     jsontext.Value `json:"ts"`
	Logger string         `json:"logger"`
	UserID string         `json:"user_id"`
	Size   int64          `json:"size"`

	Time     jsontext.Value `json:"time"`
	User     string         `json:"user"`
	RemoteIP string         `json:"remoteIP"`
	Bytes    jsontext.Value `json:"bytes"`
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (p *Parser) parseJSON(line string, e *Entry) (Format, error) {
	var r record
	if json.Unmarshal([]byte(line), &r, lenient) != nil {
		return "", ErrUnknown
	}
	switch {
	case r.Logger != "" && !strings.HasPrefix(r.Logger, "http.log.access") && r.TS != nil: // Caddy's own; an error repeats its request
		return "", ErrNoRequest
	case r.Request.URI != "":
		return Caddy, parseCaddy(&r, e)
	case r.Request.URL != "" && r.RemoteIP != "" && r.Status != 0:
		return Verdaccio, p.verdaccio.parse(&r, e)
	case r.Request.URL != "": // on its arrival, or Verdaccio's own to an uplink
		return "", ErrNoRequest
	}
	if r.Level != nil && r.Message != "" && (r.TS != nil || r.Time != nil) {
		return "", ErrNoRequest
	}
	return "", ErrUnknown
}

func parseCaddy(r *record, e *Entry) error {
	e.At, e.Status, e.Bytes = jsonTime(r.TS), r.Status, max(r.Size, 0)
	e.Client = client(r.UserID, cmp.Or(r.Request.ClientIP, r.Request.RemoteIP, r.Request.RemoteAddr))
	if agents := r.Request.Headers.Agent; len(agents) > 0 {
		e.Agent = agents[0]
	}
	e.setHost(r.Request.Host)
	e.Plain = e.Host != "" && r.Request.TLS == nil
	if e.Status < 0 || e.Status > 999 {
		return ErrUnknown
	}
	return e.setRequest(r.Request.Method, r.Request.URI)
}

// jsonTime reads a text with a zone, or Unix seconds, milliseconds or nanoseconds. Otherwise it gives the zero time.
func jsonTime(v jsontext.Value) time.Time {
	text := strings.Trim(string(v), `"`)
	switch n, err := strconv.ParseFloat(text, 64); {
	case err != nil:
	case n > 0 && n < 1e11:
		return time.UnixMicro(int64(n*1e6 + 0.5))
	case n > 0 && n < 1e14:
		return time.UnixMicro(int64(n*1e3 + 0.5))
	case n > 1e17 && n < 9e18:
		return time.Unix(0, int64(n))
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at
	}
	at, _ := time.Parse("2006-01-02T15:04:05Z0700", text)
	return at
}
