// Package intake turns other projects' event formats into signals. It only
// translates: whether a signal is taken, or is a repeat, is for the operation.
package intake

import (
	"cmp"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.org/commons/api"
)

const mostSubject = 300

func signal(resource, kind, subject, id string) api.SignalRequest {
	subject = strings.ReplaceAll(firstRunes(subject, mostSubject), "\x00", "\ufffd") // which no text may have
	return api.SignalRequest{Resource: resource, Kind: kind, Subject: subject, ID: id}
}

// firstRunes gives the start of a text, as valid UTF-8.
func firstRunes(text string, n int) string {
	runes := []rune(text[:min(len(text), n*utf8.UTFMax)])
	return string(runes[:min(len(runes), n)])
}

// decode names a field of the wrong type, and repeats no value.
func decode[T any](format string, body []byte) (v T, err error) {
	if err = json.Unmarshal(body, &v); err == nil {
		return v, nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return v, api.Invalid(cmp.Or(wrong.Field, "the body"), "is not of the type that %s gives it", format)
	}
	return v, api.Errorf(api.CodeMalformed, "the body is not JSON").WithHint("Send %s as it is documented.", format)
}

type cloudEvent struct {
	ID       string `json:"id"`
	Source   string `json:"source"`
	Type     string `json:"type"`
	Subject  string `json:"subject"`
	Resource string `json:"resource"` // an extension
}

// IsCloudEvent reports whether a request is in one of CloudEvents' forms.
func IsCloudEvent(h http.Header) bool {
	return h.Get("Ce-Specversion") != "" || strings.HasPrefix(strings.ToLower(h.Get("Content-Type")), "application/cloudevents")
}

// CloudEvents reads an event from headers, or one or a batch from the body. Its
// kind is the last part of its type, before any version. resource stands in where it names none.
func CloudEvents(h http.Header, body []byte, resource string) (signals []api.SignalRequest, err error) {
	var events []cloudEvent
	switch mediaType, _, _ := mime.ParseMediaType(h.Get("Content-Type")); {
	case mediaType == "application/cloudevents-batch+json":
		list, _ := decode[longest]("CloudEvents", body) // the full reading says what is wrong
		if err := list.check("the body"); err != nil {
			return nil, err
		}
		events, err = decode[[]cloudEvent]("CloudEvents", body)
	case mediaType != "application/cloudevents+json" && h.Get("Ce-Specversion") != "":
		get := func(name string) string {
			unescaped, _ := url.PathUnescape(h.Get("Ce-" + name)) // some senders do not escape
			return cmp.Or(unescaped, h.Get("Ce-"+name))
		}
		events = []cloudEvent{{get("Id"), get("Source"), get("Type"), get("Subject"), get("Resource")}}
	default:
		events = make([]cloudEvent, 1)
		events[0], err = decode[cloudEvent]("CloudEvents", body)
	}
	for _, e := range events {
		if err == nil && (e.ID == "" || e.Source == "" || e.Type == "") {
			err = api.Invalid("id", "must be set, with source and type, in every CloudEvent")
		}
		signals = append(signals, signal(cmp.Or(e.Resource, resource), kindOf(e.Type), cmp.Or(e.Subject, e.Source), e.Source+"\x00"+e.ID))
	}
	return signals, err
}

var version = regexp.MustCompile(`^(?i:v?\d+((alpha|beta)\d*)?)$`)

// kindOf gives the last part of a type that is not of a version, such as v2, v1beta1 or 0.1.1.
func kindOf(eventType string) string {
	for {
		dot := strings.LastIndex(eventType, ".")
		if last := eventType[dot+1:]; dot < 0 || !version.MatchString(last) {
			return last
		}
		eventType = eventType[:dot]
	}
}
