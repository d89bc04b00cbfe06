package traffic

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/storage/store"
)

const (
	itemsPerPairing = 1000
	// unsavedItems in which nothing was found may be read again after a restart. That spares traffic of only reads a write a second.
	unsavedItems = 20_000
)

// pairer follows all nodes' traffic, to see who reads what another stored.
type pairer struct {
	mu     sync.Mutex
	passed int64 // nothing unsaved lies up to this item
}

// pairing is what a stretch of traffic shows.
type pairing struct {
	saved, upTo int64
	more        bool
	known       map[int64]store.Written
	written     map[int64]store.Written
	pairs       map[api.ReadContact]store.Pair // by the two clients and the resource
}

// run looks outside the writer, which then only checks that no other node was first.
func (p *pairer) run(ctx context.Context, e *engine.Engine) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		found, err := engine.Look(ctx, e, p.next)
		if err != nil {
			return err
		}
		if len(found.written)+len(found.pairs) == 0 {
			p.passed = found.upTo
		}
		if p.passed < found.upTo || found.upTo-found.saved >= unsavedItems {
			err = e.WriteSpare(ctx, found.save)
		}
		if err != nil || !found.more {
			return err
		}
	}
}

func (p *pairer) next(v *engine.View) (found *pairing, err error) {
	found = &pairing{known: map[int64]store.Written{}, written: map[int64]store.Written{}, pairs: map[api.ReadContact]store.Pair{}}
	if found.saved, err = v.Tx.TrafficPaired(); err != nil {
		return nil, err
	}
	found.upTo = max(found.saved, p.passed)
	items, err := v.Tx.TrafficAfter(found.upTo, "", itemsPerPairing)
	if err != nil {
		return nil, err
	}
	touches, targets := make([]detect.Touch, len(items)), map[int64]bool{}
	for i, item := range items {
		touches[i] = touchOf(item)
		targets[touches[i].Name], targets[touches[i].Folder] = true, true
	}
	delete(targets, 0)
	known, err := v.Tx.Writers(slices.Collect(maps.Keys(targets)))
	if err != nil {
		return nil, err
	}
	for _, w := range known {
		found.known[w.Target] = w
	}
	found.more = len(items) == itemsPerPairing
	for i, item := range items {
		if len(found.written)+len(found.pairs) >= rowsPerWrite {
			found.more = true
			break
		}
		found.take(item, touches[i])
	}
	return found, nil
}

// touchOf gives the zero value for an item that neither stored nor fetched.
func touchOf(item api.TrafficItem) detect.Touch {
	request, isRequest := detect.FromTraffic(item)
	if !isRequest || !item.Allowed {
		return detect.Touch{}
	}
	if item.Logged { // the gateway may have the same request, under another name for its client
		request.Resource += " logged"
	}
	if t, ok := detect.TouchOf(request); ok {
		return t
	}
	return detect.Touch{}
}

func (p *pairing) take(item api.TrafficItem, t detect.Touch) {
	p.upTo = item.ID
	if !t.Writes {
		p.read(item, p.known[t.Name])
		return
	}
	p.wrote(store.Written{Target: t.Name, Client: item.Client, Item: item.ID})
	if t.Folder == 0 {
		return
	}
	folder := p.known[t.Folder]
	if folder.Client != item.Client {
		folder.Previous = folder.Client
	}
	p.wrote(store.Written{Target: t.Folder, Client: item.Client, Previous: folder.Previous, Item: item.ID})
}

func (p *pairing) wrote(w store.Written) { p.known[w.Target], p.written[w.Target] = w, w }

// read takes a listing for a read of what the last other writer put in the folder.
func (p *pairing) read(item api.TrafficItem, w store.Written) {
	writer := w.Client
	if writer == item.Client {
		writer = w.Previous
	}
	if writer == "" {
		return
	}
	key := api.ReadContact{Reader: item.Client, Writer: writer, Resource: item.Resource, Logged: item.Logged}
	pair := store.Pair{ReadContact: key, Item: item.ID}
	pair.Reads, pair.Place = p.pairs[key].Reads+1, policy.TrafficPlace(item.What)
	p.pairs[key] = pair
}

func (p *pairing) save(w *engine.Writer) error {
	if saved, err := w.Tx.TrafficPaired(); err != nil || saved != p.saved {
		return err
	}
	return w.Tx.PairTraffic(slices.Collect(maps.Values(p.written)), slices.Collect(maps.Values(p.pairs)), p.upTo)
}

// Contacts gives the busiest pairs that a filter picks, with each principal under the name that as gives it. It checks no right.
func Contacts(v *engine.View, by store.TrafficFilter, most int, as func(string) string) ([]api.ReadContact, error) {
	const among = 2000
	pairs, err := v.Tx.BusiestPairs(by, among)
	contacts, index := []api.ReadContact{}, map[api.ReadContact]int{}
	for _, c := range pairs {
		if !c.Logged {
			c.Reader, c.Writer = as(c.Reader), as(c.Writer)
		}
		key := api.ReadContact{Reader: c.Reader, Writer: c.Writer, Resource: c.Resource, Logged: c.Logged}
		if i, seen := index[key]; seen {
			contacts[i].Reads += c.Reads
			continue
		}
		index[key], contacts = len(contacts), append(contacts, c)
	}
	slices.SortFunc(contacts, func(a, b api.ReadContact) int {
		return cmp.Or(cmp.Compare(b.Reads, a.Reads), cmp.Compare(a.Reader, b.Reader), cmp.Compare(a.Writer, b.Writer), cmp.Compare(a.Resource, b.Resource))
	})
	return contacts[:min(len(contacts), most)], err
}
