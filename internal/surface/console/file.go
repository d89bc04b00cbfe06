package console

import (
	"net/http"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

func (s *console) download(v *visit) {
	in := asked[api.ByID](v, "id")
	if v.err != nil {
		return
	}
	file, content, err := s.node.Files.Open(v.r.Context(), v.call, in)
	if v.err = err; err == nil {
		defer content.Close()
		http.ServeContent(httpio.Attachment(v.w, file.Name), v.r, "", time.Time{}, content)
	}
}
