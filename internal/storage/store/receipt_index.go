package store

import (
	"maps"
	"sync"
)

// receiptIndex finds new receipts by key. It is in memory, since an index of
// random keys on disk would have every write dirty a page of its own.
type receiptIndex struct {
	mu      sync.RWMutex
	origin  string // of the log; another one means that the data was restored
	ids     map[receiptKey]int64
	known   int64 // it has every receipt up to this id
	pruneAt int
}

// receiptKey has no pointer, so the collector passes the index by.
type receiptKey [16]byte

func asReceiptKey(key []byte) (k receiptKey) {
	copy(k[:], key)
	return k
}

// find gives the ids that it has for some keys, and the id after which it knows of none.
func (x *receiptIndex) find(keys [][]byte) (ids []any, known int64) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, key := range keys {
		if id, ok := x.ids[asReceiptKey(key)]; ok {
			ids = append(ids, id)
		}
	}
	return ids, x.known
}

// catchUp learns of the receipts that were committed since it last did, by any
// node. Only the writer calls it once the node runs, before it adds any.
func (x *receiptIndex) catchUp(tx *Tx, origin string) error {
	after := x.known
	if origin != x.origin {
		after = 0
	}
	type row struct {
		id  int64
		key []byte
	}
	added, err := all(tx, reads(receipts), func(r *row) []any { return []any{&r.id, &r.key} }, `SELECT id, key FROM receipts WHERE id > ? ORDER BY id`, after)
	if err != nil {
		return err
	}
	var oldest int64
	prunes := len(x.ids) > x.pruneAt
	if prunes {
		if oldest, err = one(tx, reads(receipts), value[int64], `SELECT COALESCE(MIN(id), ?) FROM receipts`, int64(forever)); err != nil {
			return err
		}
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	if after == 0 {
		x.origin, x.ids, x.known = origin, map[receiptKey]int64{}, 0
	}
	if prunes {
		maps.DeleteFunc(x.ids, func(_ receiptKey, id int64) bool { return id < oldest })
		x.pruneAt = 2*len(x.ids) + 1024
	}
	for _, r := range added {
		x.ids[asReceiptKey(r.key)], x.known = r.id, r.id
	}
	return nil
}
