package board

import (
	"slices"
	"strconv"
	"sync"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/storage/store"
)

// gap is a stretch of an inbox that holds nothing for a token: the items after one post and through another.
type gap struct {
	after, through int64
	items          int // that were looked at to learn so
}

// gaps are the long ones, so that items which a token cannot read are not gone through at every call.
type gaps struct {
	mu    sync.Mutex
	known []gap
}

// gapsOf gives the caller's gaps. They are forgotten when anything changes that could show it more.
func gapsOf(v *engine.View) (*gaps, error) {
	me := v.Actor.Name()
	return store.Remember(v.Tx, "inbox gaps", me+" "+strconv.FormatInt(v.Actor.Token.ID, 10), func() (*gaps, error) {
		if _, err := v.Tx.Lineage(me); err != nil {
			return nil, err
		}
		if _, err := v.Tx.Resources(); err != nil {
			return nil, err
		}
		if _, err := v.Tx.BoardFollows(me); err != nil {
			return nil, err
		}
		_, err := v.Tx.Crowds(me)
		return new(gaps), err
	})
}

// skip gives where to go on after a post.
func (g *gaps) skip(after int64) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, known := range g.known {
		if known.after <= after && after < known.through {
			after = known.through
		}
	}
	return after
}

// pass gives the gap that is open once the next item has been kept or left out.
func (g *gaps) pass(open gap, post int64, kept bool) gap {
	if kept {
		g.note(open)
		return gap{after: post}
	}
	return gap{open.after, post, open.items + 1}
}

func (g *gaps) note(found gap) {
	const fewestItems, mostGaps = 32, 64
	if found.items < fewestItems {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.known = slices.DeleteFunc(g.known, func(old gap) bool { return found.after <= old.after && old.through <= found.through })
	g.known = append(g.known[max(0, len(g.known)-mostGaps+1):], found)
}
