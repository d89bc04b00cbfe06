package intake

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// Group is one message of Alertmanager's.
type Group struct {
	Signals []api.SignalRequest
	Unread  []string // says what the message lacked, or had too much of
}

type alert struct {
	Status      string `json:"status"`
	StartsAt    string `json:"startsAt"`
	Fingerprint string `json:"fingerprint"`
	Labels      struct {
		Name     string `json:"alertname"`
		Pod      string `json:"pod"`
		Instance string `json:"instance"`
		Resource string `json:"commons_resource"`
		Kind     string `json:"commons_kind"`
	} `json:"labels"`
}

func (a alert) signal(resource string) api.SignalRequest {
	kind := a.Status
	if kind == api.SignalFiring {
		kind = cmp.Or(a.Labels.Kind, kind)
	}
	// The fingerprint tells apart alerts that differ in any other label, so it is never cut off.
	fingerprint := firstRunes(a.Fingerprint, mostSubject/2)
	name := firstRunes(oneLine(a.Labels.Name+" "+cmp.Or(a.Labels.Pod, a.Labels.Instance)), mostSubject-len(fingerprint)-1)
	subject := oneLine(name + " " + fingerprint)
	return signal(cmp.Or(a.Labels.Resource, resource), kind, subject, subject+" "+a.StartsAt+" "+a.Status)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Alertmanager reads its webhook, version 4. The labels commons_resource and commons_kind
// choose an alert's resource, and its kind in place of firing. Alertmanager does not send a
// refused message again, so one that is too long, or of which body is only the start, gives what it can.
func Alertmanager(body []byte, whole bool, resource string) (Group, error) {
	m := message{Decoder: jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true)), resource: resource}
	err := m.read()
	if !whole && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)) {
		if err = nil; !m.listed {
			m.listed = true
			m.Unread = append(m.Unread, fmt.Sprintf("The alerts past the first %d of a message that is too large", len(m.Signals)))
		}
	}
	_, wrongType := errors.AsType[*json.SemanticError](err)
	switch {
	case wrongType, err == nil && !m.listed:
		return Group{}, api.Invalid("alerts", "must be a list, as in Alertmanager's webhook")
	case err != nil:
		return Group{}, api.Errorf(api.CodeMalformed, "the body is not JSON").WithHint("Send Alertmanager's webhook as it is documented.")
	}
	return m.Group, nil
}

// message is read one alert at a time, so that what is not kept takes no memory.
type message struct {
	*jsontext.Decoder
	Group
	resource string
	listed   bool // the list of alerts has been read to its end
}

func (m *message) read() error {
	if start, err := m.ReadToken(); err != nil || start.Kind() != '{' {
		return err
	}
	for m.PeekKind() != '}' {
		name, err := m.ReadToken()
		if err != nil {
			return err
		}
		switch field := name.String(); {
		case field == "alerts" && m.PeekKind() == '[':
			err = m.readAlerts()
		case field == "truncatedAlerts":
			err = m.readTruncated()
		default:
			err = m.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *message) readAlerts() error {
	if _, err := m.ReadToken(); err != nil {
		return err
	}
	beyond := 0
	for m.PeekKind() != ']' {
		if len(m.Signals) == mostSignals {
			if err := m.SkipValue(); err != nil {
				return err
			}
			beyond++
			continue
		}
		var a alert
		if err := json.UnmarshalDecode(m.Decoder, &a); err != nil {
			return err
		}
		m.Signals = append(m.Signals, a.signal(m.resource))
	}
	if m.listed = true; beyond > 0 {
		m.Unread = append(m.Unread, fmt.Sprintf("%s past the first %d of a message", words.Count(beyond, "alert"), mostSignals))
	}
	_, err := m.ReadToken()
	return err
}

func (m *message) readTruncated() error {
	var n int
	if err := json.UnmarshalDecode(m.Decoder, &n); err != nil || n <= 0 {
		return err
	}
	m.Unread = append(m.Unread, words.Count(n, "alert")+" that Alertmanager cut from a message, for its max_alerts")
	return nil
}
