package core

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

// presenceEvery is how far another node's idea of when a principal was last seen can lag.
const presenceEvery = 5 * time.Second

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

// lastSeen gives the time of a principal's last call, or zero.
func (v *view) lastSeen(name string) (time.Time, error) {
	p := &v.core.presence
	p.mu.Lock()
	unsaved := p.unsaved[name]
	p.mu.Unlock()
	saved, err := v.tx.SeenAt(name)
	if unsaved.After(saved) {
		return unsaved, err
	}
	return saved, err
}

func (c *Core) savePresence(ctx context.Context) error {
	const perWrite = 200
	p := &c.presence
	p.mu.Lock()
	seen := maps.Clone(p.unsaved)
	p.mu.Unlock()
	for names := range slices.Chunk(slices.Collect(maps.Keys(seen)), perWrite) {
		err := c.serverWrite(ctx, func(w *writer) (err error) {
			for _, name := range names {
				if err == nil {
					err = w.tx.MarkSeen(name, seen[name])
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.unsaved, func(name string, at time.Time) bool { return at.Equal(seen[name]) })
	return nil
}

// SetNote replaces the caller's note to itself. A frozen agent may still save where it stood.
func (c *Core) SetNote(ctx context.Context, call Call, in api.NoteRequest) (api.Note, error) {
	return write(ctx, c, call, api.SetNote, in, whileFrozen|posting, func(w *writer) (out api.Note, err error) {
		me := w.actor.Name()
		_, err = w.once(func() (int64, error) {
			id, err := w.log(entry{action: "principal.note", target: target("principal", me), texts: []text{{store.TextBody, "body", in.Body}}})
			if err != nil {
				return 0, err
			}
			return id, w.tx.SetNote(me, id)
		})
		if err == nil {
			out.Body, err = w.tx.Note(me)
		}
		return out, err
	})
}
