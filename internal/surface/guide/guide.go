// Package guide serves what an agent with only curl needs to take part: /llms.txt
// and /skill.md. Both are the same for everyone, and say nothing of a server's data.
package guide

import (
	"embed"
	"net/http"
)

//go:embed llms.txt skill.md
var pages embed.FS

// Register adds the pages to mux. They need no token.
func Register(mux *http.ServeMux) {
	for name, kind := range map[string]string{"llms.txt": "text/plain", "skill.md": "text/markdown"} {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", kind+"; charset=utf-8")
			http.ServeFileFS(w, r, pages, name)
		})
	}
}
