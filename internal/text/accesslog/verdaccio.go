package accesslog

import (
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// verdaccio takes one line for each request. Verdaccio writes two with a status: when it has read the request, and when it
// has answered. If it reads first, that line says 200 and no bytes, whatever the answer will be. If it answers first, the two are alike.
type verdaccio struct {
	unanswered map[string]int // by method, URL and address
	last       Entry          // if a twin may follow it
}

const (
	mostUnanswered = 1000
	twinWithin     = 50 * time.Millisecond
)

func (v *verdaccio) parse(r *record, e *Entry) error {
	// Behind proxies it is "FORWARDED, FORWARDED via ADDRESS". The client can make up all but the last that is forwarded.
	address, _, _ := strings.Cut(r.RemoteIP, " via ")
	address = strings.TrimSpace(address[strings.LastIndexByte(address, ',')+1:])
	e.At, e.Client, e.Status = jsonTime(r.Time), client(r.User, address), r.Status
	if e.Status < 0 || e.Status > 999 {
		return ErrUnknown
	}
	if err := e.setRequest(r.Request.Method, r.Request.URL); err != nil {
		return err
	}
	var bytes struct {
		Out int64 `json:"out"`
	}
	sized := json.Unmarshal(r.Bytes, &bytes) == nil || json.Unmarshal(r.Bytes, &bytes.Out) == nil
	e.Bytes = max(bytes.Out, 0)

	key := e.Method + e.Target[:min(len(e.Target), 1000)] + " " + address[:min(len(address), 100)]
	last, waiting := v.last, v.unanswered[key]
	v.last = Entry{}
	switch {
	case sized && e.Status == http.StatusOK && e.Bytes == 0 && (e.Method != http.MethodHead || waiting == 0):
		if v.unanswered == nil || len(v.unanswered) >= mostUnanswered {
			v.unanswered = map[string]int{}
		}
		v.unanswered[key]++
		return ErrNoRequest
	case waiting > 1:
		v.unanswered[key]--
	case waiting == 1:
		delete(v.unanswered, key)
	case areTwins(last, *e):
		return ErrNoRequest
	default:
		v.last = *e
	}
	return nil
}

func areTwins(a, b Entry) bool {
	near := b.At.Sub(a.At).Abs() < twinWithin
	a.At = b.At
	return near && a == b
}
