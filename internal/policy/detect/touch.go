package detect

import "net/http"

// Touch is a request that stored something, or fetched or listed it. Its keys are the same on every node, and may be stored.
type Touch struct {
	Writes bool
	Name   int64
	Folder int64 // that a write adds to, or 0 at the root
}

// TouchOf gives false for a request that failed, or that neither stores nor fetches.
func TouchOf(it Item) (Touch, bool) {
	writes := it.succeeded() && (it.stores() || it.Method == http.MethodPost && !it.Read && it.Status == http.StatusCreated)
	if !writes && (!it.reads() || it.failed()) {
		return Touch{}, false
	}
	var r request
	r.read(it, 0)
	t := Touch{Writes: writes, Name: int64(r.path)}
	if writes && r.segments() > 1 {
		t.Folder = int64(r.folders[r.segments()-1])
	}
	return t, r.segments() > 0
}
