package engine

import (
	"context"
	"slices"
	"time"

	"example.org/commons/internal/storage/store"
)

const (
	// mostNewReceipts bounds the memory for finding receipts, and the time to load that at the start.
	mostNewReceipts  = 1_000_000
	receiptPartEvery = 10 * time.Second
)

// FileReceipts moves the oldest new receipts out of memory's care, once there are more than some number.
// They go in the order of their keys, so that many share each page.
func (e *Engine) FileReceipts(ctx context.Context, most int) error {
	const perWrite = 512
	ids, err := Look(ctx, e, func(v *View) ([]int64, error) { return v.Tx.ReceiptsToFile(most) })
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, perWrite) {
		if err := e.writeYielding(ctx, func(w *Writer) error { return w.Tx.FileReceipts(some) }); err != nil {
			return err
		}
	}
	slices.Sort(ids)
	for some := range slices.Chunk(ids, 4*perWrite) {
		if err := e.writeYielding(ctx, func(w *Writer) error { return w.Tx.DropNewReceipts(some[len(some)-1]) }); err != nil {
			return err
		}
	}
	return nil
}

// DropOldReceipts forgets the new receipts that are a day old, and some of the filed ones.
func (e *Engine) DropOldReceipts(ctx context.Context) error {
	if err := Sweep(oldNewReceipts, func(w *Writer, id int64) error { return w.Tx.DropNewReceipts(id) })(ctx, e); err != nil {
		return err
	}
	return Sweep(oldFiledReceipts, func(w *Writer, key []byte) error { return w.Tx.DropFiledReceipt(key) })(ctx, e)
}

func oldNewReceipts(v *View) ([]int64, error) {
	return v.Tx.NewReceiptsBefore(v.Now.Add(-receiptsKeptFor), DueAtOnce)
}

// oldFiledReceipts looks in a different part of the keys each time.
func oldFiledReceipts(v *View) ([][]byte, error) {
	part := v.Now.Unix() / int64(receiptPartEvery.Seconds()) % store.KeyParts
	return v.Tx.FiledReceiptsBefore(int(part), v.Now.Add(-receiptsKeptFor), DueAtOnce)
}
