package store

import (
	"bytes"
	"time"
)

// Receipt remembers what a request with an idempotency key made. It never holds the reply.
type Receipt struct {
	Key       []byte // a hash of the principal and its key
	Principal string
	Request   []byte // a hash
	Result    int64
	At        time.Time
}

const receiptColumns = "key, principal, request, result, at"

func receiptFields(r *Receipt) []any {
	return []any{&r.Key, &r.Principal, &r.Request, &r.Result, at(&r.At)}
}

// Receipt gives the receipt for a key.
func (tx *Tx) Receipt(key []byte) (Receipt, error) {
	if r, known := tx.ahead.receipts[string(key)]; r != nil {
		return *r, nil
	} else if known {
		return Receipt{}, ErrNotFound
	}
	return one(tx, reads(idempotency), receiptFields, "SELECT "+receiptColumns+" FROM idempotency WHERE key = ?", key)
}

// AddReceipt stores a receipt.
func (tx *Tx) AddReceipt(r Receipt) error {
	if tx.ahead.receipts != nil {
		tx.ahead.receipts[string(r.Key)] = &r
	}
	return tx.later(newReceipts, r.Key, r.Principal, r.Request, r.Result, micros(r.At))
}

// ReplaceResult points a receipt at another result.
func (tx *Tx) ReplaceResult(key []byte, result int64) error {
	return tx.exec(writes(idempotency), `UPDATE idempotency SET result = ? WHERE key = ?`, result, key)
}

// DropReceipts forgets the old receipts in one sixteenth of the keys, from 0
// to 15, so that no transaction is long.
func (tx *Tx) DropReceipts(sixteenth byte, before time.Time) error {
	return tx.exec(writes(idempotency), `DELETE FROM idempotency WHERE key BETWEEN ? AND ? AND at < ?`,
		[]byte{sixteenth << 4}, append([]byte{sixteenth<<4 | 15}, bytes.Repeat([]byte{0xff}, 32)...), micros(before))
}
