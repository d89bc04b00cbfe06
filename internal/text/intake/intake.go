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
	"strings"

	"example.org/commons/api"
)

const mostSubject = 300

func signal(resource, kind, subject, id string) api.SignalRequest {
	runes := []rune(subject)
	return api.SignalRequest{Resource: resource, Kind: kind, Subject: string(runes[:min(len(runes), mostSubject)]), ID: id}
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
// kind is what follows the last dot of its type. resource stands in where it names none.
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
		kind := e.Type[strings.LastIndex(e.Type, ".")+1:]
		signals = append(signals, signal(cmp.Or(e.Resource, resource), kind, cmp.Or(e.Subject, e.Source), e.Source+"\x00"+e.ID))
	}
	return signals, err
}

// Alertmanager reads its webhook, version 4. The labels commons_resource and
// commons_kind choose an alert's resource, and its kind in place of firing.
func Alertmanager(_ http.Header, body []byte, resource string) (signals []api.SignalRequest, err error) {
	outline, _ := decode[struct{ Alerts longest }]("Alertmanager's webhook", body) // the full reading says what is wrong
	if err := outline.Alerts.check("alerts"); err != nil {
		return nil, err
	}
	message, err := decode[struct {
		Alerts []struct {
			Status, StartsAt, Fingerprint string
			Labels                        map[string]string
		}
	}]("Alertmanager's webhook", body)
	if err == nil && message.Alerts == nil {
		err = api.Invalid("alerts", "must be a list, as in Alertmanager's webhook")
	}
	for _, a := range message.Alerts {
		kind, labels := a.Status, a.Labels
		if kind == api.SignalFiring {
			kind = cmp.Or(labels["commons_kind"], kind)
		}
		// The fingerprint tells apart alerts that differ in any other label.
		subject := strings.Join(strings.Fields(labels["alertname"]+" "+cmp.Or(labels["pod"], labels["instance"])+" "+a.Fingerprint), " ")
		signals = append(signals, signal(cmp.Or(labels["commons_resource"], resource), kind, subject, subject+" "+a.StartsAt+" "+a.Status))
	}
	return signals, err
}
