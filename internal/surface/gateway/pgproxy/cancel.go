package pgproxy

import (
	"context"
	"crypto/rand"
)

// cancelKey is what a client needs to cancel its own statement. The id is the backend's, which notifications
// show too. The secret is the gateway's own, so no client ever holds anything that the database would take.
type cancelKey struct {
	pid    uint32
	secret string
}

func newCancelKey(pid uint32) cancelKey {
	var secret [4]byte
	_, _ = rand.Read(secret[:]) // it never fails
	return cancelKey{pid, string(secret[:])}
}

// cancel gives no answer, as PostgreSQL gives none. A session has one cancel on its way at a time.
func (p *Proxy) cancel(key cancelKey) {
	found, ok := p.sessions.Load(key)
	if !ok {
		return
	}
	s := found.(*session)
	if !s.cancelling.TryLock() {
		return
	}
	defer s.cancelling.Unlock()
	ctx, stop := context.WithTimeout(s.passage.Context(), greetWithin)
	defer stop()
	_ = s.backend.Cancel(ctx) // the client sees that its statement goes on
}
