package client

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"example.org/commons/api"
)

// request is an operation's input in its HTTP form.
type request struct {
	method string
	target string // path and query
	body   []byte
	wait   time.Duration // how long the server was asked to hold the answer back

	stream func() io.Reader    // gives the body of an upload
	take   func(io.ReadCloser) // is given a successful reply, unread
}

func (r request) writes() bool { return r.method != http.MethodGet }

// encode spreads the fields of in over path, query and body, as api.Route describes.
func encode(method, path string, in any) (request, error) {
	// encoding/json would silently replace the bad bytes.
	if field := invalidText(reflect.ValueOf(in), "input"); field != "" {
		return request{}, api.Invalid(field, "is not valid UTF-8")
	}
	var fields map[string]json.RawMessage
	whole, err := marshal(in)
	if err == nil {
		err = json.Unmarshal(whole, &fields)
	}
	if err != nil {
		return request{}, api.Errorf(api.CodeInvalid, "the request cannot be written as JSON: %v", err).WithHint("Correct the value that it names.")
	}
	req := request{method: method, target: path}
	if wait, err := api.ParseDuration(plain(fields["wait"])); err == nil {
		req.wait = wait.Std()
	}
	for name, raw := range fields {
		slot := "{" + name + "}"
		if !strings.Contains(path, slot) {
			continue
		}
		value := plain(raw)
		if strings.Trim(value, ".") == "" {
			return request{}, api.Invalid(name, "must start with a letter or digit")
		}
		req.target = strings.Replace(req.target, slot, url.PathEscape(value), 1)
		delete(fields, name)
	}
	if req.writes() {
		req.body, err = marshal(fields)
		return req, err
	}
	query := url.Values{}
	for name, raw := range fields {
		query.Set(name, plain(raw))
	}
	if len(query) > 0 {
		req.target += "?" + query.Encode()
	}
	return req, nil
}

func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false) // or a body of code grows up to sixfold against the request limit
	err := enc.Encode(v)
	return buf.Bytes(), err
}

// plain gives a JSON scalar without its quotes.
func plain(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) == nil {
		return s
	}
	return string(raw)
}

// invalidText names the first field in v that holds invalid UTF-8.
func invalidText(v reflect.Value, name string) string {
	switch v.Kind() {
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return name
		}
	case reflect.Pointer:
		return invalidText(v.Elem(), name)
	case reflect.Slice:
		for i := range v.Len() {
			if found := invalidText(v.Index(i), name); found != "" {
				return found
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !field.IsExported() {
				continue
			}
			tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if found := invalidText(value, tag); found != "" {
				return found
			}
		}
	default:
	}
	return ""
}

func decode[Out any](body []byte) (Out, error) {
	var out Out
	switch text := any(&out).(type) {
	case *api.Checkpoint:
		*text = api.Checkpoint(body)
	case *api.Certificate:
		*text = api.Certificate(body)
	case *api.Bytes:
		*text = body
	case *api.None:
	default:
		if err := json.Unmarshal(body, &out); err != nil {
			return out, api.Errorf(api.CodeInternal, "the reply is not what Commons sends: %v", err).WithHint(addressHint)
		}
	}
	return out, nil
}
