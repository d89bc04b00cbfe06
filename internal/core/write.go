package core

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

const maxKeyBytes = 255

// trait says how the write path treats an operation.
type trait uint8

const (
	ordinary trait = 0
	// urgent is for stops, renewals and releases, which go ahead of posts.
	urgent trait = 1 << iota
	// whileFrozen is for what an agent may still do during a freeze.
	whileFrozen
	// posting counts against the limits on posts, and is denied to the silenced.
	posting
	// stopping has a budget of its own, so that a chatty agent can still stop something or call for help.
	stopping
)

// writer is a view that can change things, within a batch.
type writer struct {
	*view
	batch    *batch
	traits   trait
	receipt  store.Receipt // its Key is nil where the caller sent none
	changing bool          // within once
	replayed bool          // once found that the change was made before
}

// submit queues f and waits until its batch is on disk.
func (c *Core) submit(ctx context.Context, traits trait, f func(*writer) error) error {
	return c.submitNeeding(ctx, traits, store.Needs{}, f)
}

func (c *Core) submitNeeding(ctx context.Context, traits trait, needs store.Needs, f func(*writer) error) error {
	j := &job{ctx: ctx, needs: needs, done: make(chan struct{}), run: func(b *batch) error {
		v := c.newView(b.tx)
		if v.now.Before(b.head.LastAt) {
			v.now = b.head.LastAt
		}
		return f(&writer{view: v, batch: b, traits: traits})
	}}
	if err := c.queue.add(j, traits&urgent != 0); err != nil {
		c.counts.shed.Add(1)
		return err
	}
	<-j.done
	return j.err
}

// serverWrite makes a change on the server's own authority.
func (c *Core) serverWrite(ctx context.Context, f func(*writer) error) error {
	return c.submit(ctx, urgent, func(w *writer) error {
		w.changing = true
		return f(w)
	})
}

// write is the one path of every change that a caller makes: queue, reload the
// caller, read the clock once, decide, change, log, commit, wake waiters.
//
// f authorizes, makes its change inside writer.once, and then shows the result.
// A replay is thereby authorized afresh, and shows the present state.
func write[In, Out any](ctx context.Context, c *Core, call Call, route api.Route[In, Out], in In, traits trait, f func(*writer) (Out, error)) (Out, error) {
	return writeAs(ctx, c, call, call.admit, route, in, traits, f)
}

// writeAs is write for a caller that shows something other than a token.
func writeAs[In, Out any](ctx context.Context, c *Core, call Call, admit admission, route api.Route[In, Out], in In, traits trait, f func(*writer) (Out, error)) (Out, error) {
	var out, none Out
	// A stranger gets no place in the queue.
	principal, seen := c.db.SeenToken(hashToken(call.Token))
	if !seen {
		if _, err := readAs(ctx, c, admit, route.Name, func(v *view) (api.None, error) {
			if v.actor.Lineage != nil {
				principal = v.actor.Name()
			}
			return api.None{}, nil
		}); err != nil {
			return none, err
		}
	}
	request, err := requestHash(call.Key, route.Name, in)
	if err != nil {
		return none, err
	}
	var regardless []func(*writer) error
	err = c.submitNeeding(ctx, traits, needsOf(principal, call.Key, in), func(w *writer) error {
		err := admit(w.view)
		if err == nil {
			err = w.begin(call, request)
		}
		if err == nil {
			out, err = f(w)
		}
		c.denials.note(w.view, route.Name, err)
		regardless = w.regardless
		return err
	})
	if err = cmp.Or(c.doRegardless(ctx, regardless), err); err != nil {
		return none, c.explain(ctx, err)
	}
	return out, nil
}

func needsOf[In any](principal, key string, in In) (needs store.Needs) {
	if key != "" {
		needs.Receipt = receiptKey(principal, key)
	}
	if post, ok := any(in).(api.PostRequest); ok {
		needs.ReplyTo = post.ReplyTo
	}
	return needs
}

func (w *writer) begin(call Call, request []byte) error {
	if call.Key != "" {
		w.receipt = store.Receipt{Key: receiptKey(w.actor.Name(), call.Key), Principal: w.actor.Name(), Request: request, At: w.now}
	}
	if w.traits&whileFrozen != 0 {
		return nil
	}
	freeze, err := w.tx.Freeze()
	if err != nil {
		return err
	}
	return freeze.Check(w.actor)
}

func receiptKey(principal, key string) []byte {
	sum := sha256.Sum256([]byte(principal + "\x00" + key))
	return sum[:16]
}

// requestHash is salted with the key, which is not stored, so that it gives no text away.
func requestHash[In any](key, operation string, in In) ([]byte, error) {
	if key == "" {
		return nil, nil
	}
	if len(key) > maxKeyBytes {
		return nil, api.Invalid("idempotency_key", "is longer than %d bytes", maxKeyBytes)
	}
	h := sha256.New()
	h.Write([]byte(key + "\x00" + operation + "\x00"))
	err := json.NewEncoder(h).Encode(in)
	return h.Sum(nil)[:16], err
}

// once runs change and gives the id of what it made, unless the same request
// was done before: then it gives that id. An id of 0 leaves no receipt.
func (w *writer) once(change func() (int64, error)) (int64, error) {
	if w.receipt.Key != nil {
		switch earlier, err := w.tx.Receipt(w.receipt.Key); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return 0, err
		case !bytes.Equal(earlier.Request, w.receipt.Request):
			return 0, api.Errorf(api.CodeKeyReused, "this idempotency key was used for a different request").
				WithHint("Use a new key for each new request, and the same key only to retry it.")
		default:
			w.replayed = true
			return earlier.Result, nil
		}
	}
	spend, err := w.budget()
	if err != nil {
		return 0, err
	}
	w.changing = true
	id, err := change()
	w.changing = false
	if err == nil && id != 0 {
		spend()
	}
	if err != nil || id == 0 || w.receipt.Key == nil {
		return id, err
	}
	w.receipt.Result = id
	return id, w.tx.AddReceipt(w.receipt)
}

// wake has those who wait on the topics look again, after the commit.
func (w *writer) wake(topics ...string) { w.batch.topics = append(w.batch.topics, topics...) }
