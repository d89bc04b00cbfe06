package policy

import (
	"errors"
	"time"
)

// idCeiling leaves room below 2^53, the largest integer that JSON readers keep exactly.
const idCeiling = 1<<53 - 1<<48

// LastIDAfterRestore gives the id from which a restored log goes on: the time
// in microseconds. Ids rise more slowly than that, so it is beyond any that the
// lost history gave out, however often one backup is restored.
func LastIDAfterRestore(lastID int64, lastAt, now time.Time) (int64, error) {
	switch id := now.UnixMicro(); {
	case !now.After(lastAt) || id <= lastID:
		return 0, errors.New("the clock is behind the log's last event, so ids could be given out twice. Set the clock first")
	case id >= idCeiling:
		return 0, errors.New("the clock is centuries ahead. Set it first")
	default:
		return id, nil
	}
}

// Restored gives an unfinished proposal as a restore leaves it, which may have lost its veto.
func (p Proposal) Restored() Proposal {
	p.Approvals, p.NeedsOperator = nil, true
	return p
}
