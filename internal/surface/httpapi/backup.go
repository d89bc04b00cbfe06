package httpapi

import (
	"io"
	"net/http"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/httpio"
)

func (s *surface) backup(w http.ResponseWriter, r *http.Request, call engine.Call, _ api.None) error {
	begun := false
	err := s.node.Backups.Write(r.Context(), call, func() io.Writer {
		begun = true
		return httpio.Attachment(w, "commons-backup.zip")
	})
	if err != nil && begun {
		s.log.ErrorContext(r.Context(), "the backup broke off", "error", err)
		panic(http.ErrAbortHandler) // the only way left to tell the client
	}
	return err
}
