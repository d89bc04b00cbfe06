package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/storage/store"
)

const (
	maxKeyBytes     = 255
	receiptsKeptFor = 24 * time.Hour
)

func receiptKey(principal, key string) []byte {
	sum := sha256.Sum256([]byte(principal + "\x00" + key))
	return sum[:16]
}

func (r Run[In, Out, Subject]) keyed() bool { return r.Call.Key != "" && !r.op.Repeatable }

// fingerprint tells one request from another. It is salted with the key, which is not stored, so that it gives no text away.
func (r Run[In, Out, Subject]) fingerprint(in In) ([]byte, error) {
	if !r.keyed() {
		return nil, nil
	}
	if len(r.Call.Key) > maxKeyBytes {
		return nil, api.Invalid("idempotency_key", "is longer than %d bytes", maxKeyBytes)
	}
	if r.op.Wait != nil {
		*r.op.Wait(&in) = 0 // a retry may wait for less
	}
	h := sha256.New()
	h.Write([]byte(r.Call.Key + "\x00" + r.op.Route.Name + "\x00"))
	if err := json.NewEncoder(h).Encode(in); err != nil {
		return nil, err
	}
	return h.Sum(nil)[:16], nil
}

// applyOnce runs Apply and gives its result, unless the same request was done before: then it gives that one's.
func (r Run[In, Out, Subject]) applyOnce(w *Writer, in In, s Subject, request []byte) (int64, error) {
	var key []byte
	if r.keyed() {
		key = receiptKey(w.payer.Name, r.Call.Key)
		earlier, err := w.Tx.Receipt(key)
		if err == nil {
			return r.replay(w, in, s, earlier, request)
		}
		if !errors.Is(err, store.ErrNotFound) {
			return 0, err
		}
	}
	if r.op.MayApply != nil {
		if err := r.op.MayApply(w.View, in, s); err != nil {
			return 0, err
		}
	}
	id, err := r.op.Apply(w, in, s)
	if err != nil {
		return 0, err
	}
	w.fruitful = w.Tx.Wrote() && !w.dryRun
	if key == nil || id == 0 {
		return id, nil
	}
	return id, w.Tx.AddReceipt(store.Receipt{Key: key, Principal: w.Actor.Name(), Request: request, Result: id, At: w.Now})
}

func (r Run[In, Out, Subject]) replay(w *Writer, in In, s Subject, earlier store.Receipt, request []byte) (int64, error) {
	if !bytes.Equal(earlier.Request, request) {
		return 0, api.Errorf(api.CodeKeyReused, "this idempotency key was used for a different request").
			WithHint("Use a new key for each new request, and the same key only to retry it.")
	}
	if r.op.Reissue == nil {
		return earlier.Result, nil
	}
	id, err := r.op.Reissue(w, in, s, earlier.Result)
	if err != nil {
		return 0, err
	}
	return id, w.Tx.ReplaceResult(earlier.Key, id)
}

// Used reports whether the caller has made a write with this idempotency key.
func (v *View) Used(key string) (bool, error) {
	_, err := v.Tx.Receipt(receiptKey(v.Actor.Name(), key))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Done reports whether a call with this idempotency key has been applied. Its repeat may be refused all the same, for what the first changed.
func (e *Engine) Done(ctx context.Context, call Call) (bool, error) {
	return look(ctx, e, Urgent, func(v *View) (bool, error) {
		if err := v.Identify(call.Token); err != nil {
			return false, err
		}
		return v.Used(call.Key)
	})
}
