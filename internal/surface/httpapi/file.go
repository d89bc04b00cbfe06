package httpapi

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/httpio"
)

// raw serves a route whose body or reply is a stream of bytes. Its input is in the path and the query.
func raw[In, Out any](s *surface, route api.Route[In, Out], serve func(http.ResponseWriter, *http.Request, engine.Call, In) error) http.HandlerFunc {
	inPath := pathFields(route.Path)
	return func(w http.ResponseWriter, r *http.Request) {
		call, bodiless := callOf(r), *r
		bodiless.ContentLength = 0
		var in In
		if err := decode(w, &bodiless, inPath, 0, &in); err != nil {
			s.reply(w, r, nil, s.badInput(r, call, err))
			return
		}
		if err := serve(w, r, call, in); err != nil {
			s.reply(w, r, nil, err)
		}
	}
}

func (s *surface) upload(w http.ResponseWriter, r *http.Request, call engine.Call, in api.UploadRequest) error {
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/form-data") {
		return s.badInput(r, call, api.Errorf(api.CodeMalformed, "the body must be the file's bytes, not a form").
			WithHint("With curl, use --data-binary @FILE."))
	}
	in.Size = cmp.Or(in.Size, max(0, r.ContentLength))
	body, done := httpio.LongBody(w, r)
	file, err := s.node.Files.Upload(r.Context(), call, in, body)
	done()
	if err != nil {
		s.reply(w, r, nil, err)
		httpio.Linger(w, r)
		return nil
	}
	return httpio.WriteJSON(w, file)
}

func (s *surface) download(w http.ResponseWriter, r *http.Request, call engine.Call, in api.ByID) error {
	file, content, err := s.node.Files.Open(r.Context(), call, in)
	if err != nil {
		return err
	}
	defer content.Close()
	w.Header().Set("ETag", `"`+file.SHA256+`"`)
	http.ServeContent(httpio.Attachment(w, file.Name), r, "", time.Time{}, content)
	return nil
}
