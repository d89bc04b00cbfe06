package httpapi

import (
	"net/http"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/httpio"
	"example.org/commons/internal/text/intake"
)

// foreign serves signals in another project's format.
func (s *surface) foreign(read func(http.Header, []byte, string) ([]api.SignalRequest, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := callOf(r)
		body, err := httpio.ReadBody(w, r, s.requestBytes)
		if err != nil {
			s.reply(w, r, nil, s.badInput(r, call, err))
			return
		}
		signals, err := read(r.Header, body, r.URL.Query().Get("resource"))
		if err != nil {
			s.reply(w, r, nil, s.badInput(r, call, err))
			return
		}
		out, err := engine.Do(r.Context(), s.node.Engine, call, api.RecordSignals, api.SignalBatch{Signals: signals})
		s.reply(w, r, out, err)
	}
}

// groupBytes has room for the most alerts that a message may have, at 3 KiB each.
const groupBytes = 16 << 20

func (s *surface) alertmanager(w http.ResponseWriter, r *http.Request) {
	call := callOf(r)
	body, whole, err := httpio.ReadStart(r, max(s.requestBytes, groupBytes))
	if err != nil {
		s.reply(w, r, nil, s.badInput(r, call, err))
		return
	}
	group, err := intake.Alertmanager(body, whole, r.URL.Query().Get("resource"))
	if err != nil {
		s.reply(w, r, nil, s.badInput(r, call, err))
		return
	}
	out, err := s.node.Monitors.TakeGroup(r.Context(), s.node.Engine, call, group)
	s.reply(w, r, out, err)
}

// signal takes a signal in our own form, or a CloudEvent.
func (s *surface) signal() http.HandlerFunc {
	cloudEvents, own := s.foreign(intake.CloudEvents), s.json(s.node.Operation(api.RecordSignal.Name))
	return func(w http.ResponseWriter, r *http.Request) {
		if intake.IsCloudEvent(r.Header) {
			cloudEvents(w, r)
		} else {
			own(w, r)
		}
	}
}
