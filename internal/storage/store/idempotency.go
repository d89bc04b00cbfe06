package store

import (
	"bytes"
	"slices"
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
	found, err := tx.findReceipts([][]byte{key})
	if err != nil {
		return Receipt{}, err
	}
	if len(found) == 0 {
		return Receipt{}, ErrNotFound
	}
	return found[0], nil
}

// findReceipts looks among the new receipts that this node knows of, those that are newer still, and the filed ones.
func (tx *Tx) findReceipts(keys [][]byte) ([]Receipt, error) {
	const selectNew = "SELECT " + receiptColumns + " FROM receipts WHERE "
	ids, known := tx.db.receipts.find(keys)
	found, err := allIn(tx, reads(receipts), receiptFields, selectNew+"id", ids)
	if err != nil {
		return nil, err
	}
	values := make([]any, len(keys))
	for i, key := range keys {
		values[i] = key
	}
	filed, err := allIn(tx, reads(idempotency), receiptFields, "SELECT "+receiptColumns+" FROM idempotency WHERE key", values)
	if found = append(found, filed...); err != nil || tx.writing() && tx.lastReceipt == 0 {
		return found, err
	}
	err = rowsStatement{before: selectNew + "key IN (", row: "?", after: ") AND id > ?"}.each(values, func(query string, args []any) error {
		some, err := all(tx, reads(receipts), receiptFields, query, append(slices.Clip(args), known)...)
		found = append(found, some...)
		return err
	})
	return found, err
}

// AddReceipt stores a receipt.
func (tx *Tx) AddReceipt(r Receipt) error {
	if tx.ahead.receipts != nil {
		tx.ahead.receipts[string(r.Key)] = &r
	}
	_, known := tx.db.receipts.find(nil)
	tx.lastReceipt = max(tx.lastReceipt+1, known+1, micros(r.At))
	return tx.later(newReceipts, tx.lastReceipt, r.Key, r.Principal, r.Request, r.Result, micros(r.At))
}

// ReplaceResult points a receipt at another result.
func (tx *Tx) ReplaceResult(key []byte, result int64) error {
	ids, known := tx.db.receipts.find([][]byte{key})
	ids = append(ids, 0)
	err := tx.exec(writes(receipts), `UPDATE receipts SET result = ? WHERE (id = ? OR id > ?) AND key = ?`, result, ids[0], known, key)
	if err != nil {
		return err
	}
	return tx.exec(writes(idempotency), `UPDATE idempotency SET result = ? WHERE key = ?`, result, key)
}

// ReceiptsToFile gives the oldest new receipts in the order of their keys, if there are more than some number.
func (tx *Tx) ReceiptsToFile(most int) ([]int64, error) {
	beyond, err := all(tx, reads(receipts), value[int64], `SELECT id FROM receipts ORDER BY id LIMIT 1 OFFSET ?`, most)
	if err != nil || len(beyond) == 0 {
		return nil, err
	}
	return all(tx, reads(receipts), value[int64], `SELECT id FROM receipts WHERE id < ? ORDER BY key`, beyond[0])
}

var fileReceipts = rowsStatement{
	before: "INSERT INTO idempotency (" + receiptColumns + ") SELECT " + receiptColumns + " FROM receipts WHERE id IN (", row: "?",
	after: ") ON CONFLICT (key) DO NOTHING",
}

// FileReceipts copies new receipts to where they are found by key. DropNewReceipts may then drop them.
func (tx *Tx) FileReceipts(ids []int64) error {
	values := make([]any, len(ids))
	for i, id := range ids {
		values[i] = id
	}
	return tx.execRows(writes(idempotency).andReads(receipts), fileReceipts, values)
}

// NewReceiptsBefore gives the oldest new receipts that were made before a time. A receipt's id is its time, or a little later.
func (tx *Tx) NewReceiptsBefore(t time.Time, limit int) ([]int64, error) {
	return all(tx, reads(receipts), value[int64], `SELECT id FROM receipts WHERE id < ? ORDER BY id LIMIT ?`, micros(t), limit)
}

// DropNewReceipts drops the new receipts up to an id.
func (tx *Tx) DropNewReceipts(through int64) error {
	return tx.exec(writes(receipts), `DELETE FROM receipts WHERE id <= ?`, through)
}

// KeyParts is how many parts the filed receipts are gone through in, so that no transaction is long.
const KeyParts = 1 << 10

func keysOfPart(part int) (from, through []byte) {
	first := part << 6
	return []byte{byte(first >> 8), byte(first)}, append([]byte{byte(first >> 8), byte(first | 63)}, bytes.Repeat([]byte{0xff}, 32)...) //nolint:gosec // Only the low bits are meant.
}

// FiledReceiptsBefore gives keys, in one part, of the filed receipts that were made before a time.
func (tx *Tx) FiledReceiptsBefore(part int, t time.Time, limit int) ([][]byte, error) {
	from, through := keysOfPart(part)
	return all(tx, reads(idempotency), value[[]byte], `SELECT key FROM idempotency WHERE key BETWEEN ? AND ? AND at < ? LIMIT ?`, from, through, micros(t), limit)
}

// DropFiledReceipt drops a filed receipt.
func (tx *Tx) DropFiledReceipt(key []byte) error {
	return tx.exec(writes(idempotency), `DELETE FROM idempotency WHERE key = ?`, key)
}
