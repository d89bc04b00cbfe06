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
	files, _ := embedded.ReadDir("static") // embedded, so they are there
	for _, file := range files {
		data, _ := embedded.ReadFile("static/" + file.Name())
		sum.Write(data)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
})
