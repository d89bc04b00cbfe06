package httpapi

import (
	"cmp"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.org/commons/api"
	"example.org/commons/internal/core"
	"example.org/commons/internal/surface/httpio"
	"example.org/commons/internal/text/intake"
)

// foreign serves signals in another project's format.
func (s *surface) foreign(read func(http.Header, []byte, string) ([]api.SignalRequest, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := core.Call{Token: httpio.Token(r)}
		var batch api.SignalBatch
		body, err := httpio.ReadBody(w, r, s.requestBytes)
		if err == nil {
			batch.Signals, err = read(r.Header, body, r.URL.Query().Get("resource"))
		}
		if err != nil {
			s.reply(w, r, nil, cmp.Or(s.core.Authenticate(r.Context(), call), err))
			return
		}
		out, err := s.core.RecordSignals(r.Context(), call, batch)
		s.reply(w, r, out, err)
	}
}

func (s *surface) signalRoutes() {
	cloudEvents, own := s.foreign(intake.CloudEvents), serve(s, api.RecordSignal, s.core.RecordSignal)
	s.mux.HandleFunc(api.RecordSignal.Method+" "+api.RecordSignal.Path, func(w http.ResponseWriter, r *http.Request) {
		if intake.IsCloudEvent(r.Header) {
			cloudEvents(w, r)
		} else {
			own(w, r)
		}
	})
	add := func(route api.Route[api.ForeignRequest, api.Recorded], handler http.HandlerFunc) {
		s.mux.HandleFunc(route.Method+" "+route.Path, handler)
		s.operations = append(s.operations, func(registry huma.Registry) *huma.Operation {
			op := describe(route, nil)(registry)
			op.Parameters = []*huma.Param{{Name: "resource", In: "query", Schema: &huma.Schema{Type: huma.TypeString}}}
			op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{"application/json": {Schema: &huma.Schema{}}}}
			return op
		})
	}
	add(api.TakeCloudEvents, cloudEvents)
	add(api.TakeAlertmanager, s.foreign(intake.Alertmanager))
}
