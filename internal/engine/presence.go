package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// PresenceEvery is how far another node's idea of when a principal was last seen can lag.
const PresenceEvery = 5 * time.Second

// presence gathers who has called, so that a read costs no write of its own. It is not logged.
type presence struct {
	mu      sync.Mutex
	unsaved map[string]time.Time
}

func (p *presence) note(name string, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unsaved == nil {
		p.unsaved = map[string]time.Time{}
	}
	p.unsaved[name] = now
}

// LastSeen gives the time of a principal's last call, or zero.
func (v *View) LastSeen(name string) (time.Time, error) {
	p := &v.Engine.presence
	p.mu.Lock()
	unsaved := p.unsaved[name]
	p.mu.Unlock()
	saved, err := v.Tx.SeenAt(name)
	if unsaved.After(saved) {
		return unsaved, err
	}
	return saved, err
}

// SeenIfWaiting takes a call that is waiting on this node as a sign of life.
func (v *View) SeenIfWaiting(name string) {
	if v.Engine.hub.has(name) {
		v.Engine.presence.note(name, v.Now)
	}
}

// SavePresence writes down who has called since it last did.
func (e *Engine) SavePresence(ctx context.Context) error {
	const perWrite = 512
	p := &e.presence
	p.mu.Lock()
	seen := maps.Clone(p.unsaved)
	p.mu.Unlock()
	for names := range slices.Chunk(slices.Sorted(maps.Keys(seen)), perWrite) { // in order, so that they share pages
		err := e.writeYielding(ctx, func(w *Writer) error { return w.Tx.MarkSeen(names, seen) })
		if err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.unsaved, func(name string, at time.Time) bool { return at.Equal(seen[name]) })
	return nil
}
