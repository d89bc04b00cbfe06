package httpapi

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"example.org/commons/api"
	"example.org/commons/internal/core"
	"example.org/commons/internal/surface/httpio"
)

// handleRaw serves a route whose body or reply is a stream of bytes. Its input is in the path and the query.
func handleRaw[In, Out any](s *surface, route api.Route[In, Out], serve func(http.ResponseWriter, *http.Request, core.Call, In) error) {
	var inPath []string
	for _, m := range pathField.FindAllStringSubmatch(route.Path, -1) {
		inPath = append(inPath, m[1])
	}
	s.operations = append(s.operations, func(registry huma.Registry) *huma.Operation { return asRaw(describe(route, inPath)(registry)) })
	s.mux.HandleFunc(route.Method+" "+route.Path, func(w http.ResponseWriter, r *http.Request) {
		call := core.Call{Token: httpio.Token(r), Key: r.Header.Get(api.HeaderIdempotencyKey)}
		bodiless := *r
		bodiless.ContentLength = 0
		in, err := decode[In](w, &bodiless, inPath, 0)
		if err != nil {
			err = cmp.Or(s.core.Authenticate(r.Context(), call), err)
		} else {
			err = serve(w, r, call, in)
		}
		if err != nil {
			s.reply(w, r, nil, err)
		}
	})
}

// asRaw makes bytes of a read's reply or a write's body, whose fields move to the query.
func asRaw(op *huma.Operation) *huma.Operation {
	raw := map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	if op.RequestBody == nil {
		op.Responses["200"].Content = raw
		return op
	}
	inQuery := &huma.Operation{Method: http.MethodGet}
	describeInput(inQuery, op.RequestBody.Content["application/json"].Schema, nil)
	op.Parameters, op.RequestBody = append(op.Parameters, inQuery.Parameters...), &huma.RequestBody{Required: true, Content: raw}
	return op
}

func (s *surface) upload(w http.ResponseWriter, r *http.Request, call core.Call, in api.UploadRequest) error {
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/form-data") {
		return cmp.Or[error](s.core.Authenticate(r.Context(), call), api.Errorf(api.CodeMalformed, "the body must be the file's bytes, not a form").
			WithHint("With curl, use --data-binary @FILE."))
	}
	in.Size = cmp.Or(in.Size, max(0, r.ContentLength))
	body, done := httpio.LongBody(w, r)
	file, err := s.core.UploadFile(r.Context(), call, in, body)
	done()
	if err != nil {
		return err
	}
	return httpio.WriteJSON(w, file)
}

func (s *surface) download(w http.ResponseWriter, r *http.Request, call core.Call, in api.ByID) error {
	file, content, err := s.core.OpenFile(r.Context(), call, in)
	if err != nil {
		return err
	}
	defer content.Close()
	w.Header().Set("ETag", `"`+file.SHA256+`"`)
	http.ServeContent(httpio.Attachment(w, file.Name), r, "", time.Time{}, content)
	return nil
}
