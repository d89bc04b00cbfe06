package store

import (
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

const (
	// keptEpochs is how far a node may fall behind before it drops its cache.
	keptEpochs = 1024
	pruneEvery = 64
	// maxTurnKeys is the most keys that a commit tells other nodes of. With more, they drop everything.
	maxTurnKeys = 8192
)

// An epoch names one state of all that can be cached. It is kept in the head.
type epoch struct {
	number int64
	id     int64 // random, as the number repeats after a restore or a lossy failover
}

const epochColumns = "epoch_number, epoch"

func epochFields(e *epoch) []any { return []any{&e.number, &e.id} }

func (e epoch) slot() uint64 { return uint64(e.number) % keptEpochs }

// A turn is a commit that began an epoch.
type turn struct {
	epoch
	previous int64
	outdated []key
}

const turnColumns = "number, epoch, previous, outdated"

var insertTurn = insert("epochs", turnColumns)

func turnFields(t *turn) []any {
	return append(epochFields(&t.epoch), &t.previous, keysColumn{&t.outdated})
}

// nextTurn gives the turn that committing this transaction would be.
func (tx *Tx) nextTurn() turn {
	now := tx.stamp.epoch
	next := epoch{now.number + 1, rand.Int64()} //nolint:gosec // It need only differ.
	return turn{next, now.id, tx.unsettled.list}
}

func (tx *Tx) addTurn(t turn) error {
	if t.number%pruneEvery == 0 {
		if err := tx.exec(writes(epochs), `DELETE FROM epochs WHERE number <= ?`, t.number-keptEpochs); err != nil {
			return err
		}
	}
	if len(t.outdated) > maxTurnKeys {
		return nil // The gap says that everything is outdated.
	}
	return tx.exec(writes(epochs), insertTurn, turnFields(&t)...)
}

// enter has the transaction use the cache as of an epoch that it has read, once the cache knows what led there.
func (tx *Tx) enter(e epoch) error {
	v, latest := tx.db.cache.find(e)
	if v != noVersion {
		tx.version = v
		return nil
	}
	turns, err := all(tx, reads(epochs), turnFields,
		"SELECT "+turnColumns+" FROM epochs WHERE number > ? AND number <= ? ORDER BY number", latest.number, e.number)
	if err != nil {
		return err
	}
	tx.version = tx.db.cache.advance(turns, e)
	return nil
}

// pin moves a reader to the epoch of its snapshot, which may be later than its
// start. A fact made of cached facts and fresh rows is thereby of one moment.
func (tx *Tx) pin() error {
	e, err := one(tx, reads(logHead), epochFields, "SELECT "+epochColumns+" FROM head")
	if err != nil {
		return err
	}
	if err := tx.enter(e); err != nil {
		return err
	}
	tx.pinned, tx.unsettled = true, keySet{}
	return nil
}

// keysColumn keeps keys as eight bytes each.
type keysColumn struct{ keys *[]key }

func (c keysColumn) Value() (driver.Value, error) {
	data := make([]byte, 0, 8*len(*c.keys))
	for _, k := range *c.keys {
		data = binary.BigEndian.AppendUint64(data, uint64(k))
	}
	return data, nil
}

func (c keysColumn) Scan(src any) error {
	data, ok := src.([]byte)
	if !ok || len(data)%8 != 0 {
		return fmt.Errorf("keys are stored as %T of %d bytes", src, len(data))
	}
	for ; len(data) > 0; data = data[8:] {
		*c.keys = append(*c.keys, key(binary.BigEndian.Uint64(data)))
	}
	return nil
}

// Pin has cached facts and statements agree from here on.
func (tx *Tx) Pin() error {
	if tx.pinned || tx.version == noVersion {
		return nil
	}
	return tx.pin()
}
