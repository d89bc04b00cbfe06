package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"
)

func serveStatic(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == staticVersion() {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, embedded, "static/"+r.PathValue("name"))
}

// staticVersion changes with the files, so that browsers may keep them for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	for _, name := range []string{"console.css", "console.js", "icon.svg"} {
		data, _ := embedded.ReadFile("static/" + name) // embedded, so it is there
		sum.Write(data)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
})
