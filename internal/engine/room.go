package engine

import (
	"context"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/reserve"
	"example.org/commons/internal/storage/store"
)

// DiskSpace measures the file system that holds a folder.
type DiskSpace func(dir string) (free, total uint64, err error)

// room is what the engine knows of the disk.
type room struct {
	space   DiskSpace
	reserve *reserve.File // or nil

	// The writer measures once for a batch.
	measuredFor *batch
	measured    policy.Disk
}

// disk measures the first of the folders that can be measured.
func (e *Engine) disk(dirs ...string) policy.Disk {
	if e.room.space == nil {
		return policy.Disk{}
	}
	for _, dir := range dirs {
		if free, total, err := e.room.space(dir); err == nil {
			return policy.Disk{Free: free, Total: total}
		}
	}
	return policy.Disk{}
}

// DatabaseDisk measures SQLite's disk. A PostgreSQL server's cannot be seen from here.
func (e *Engine) DatabaseDisk() policy.Disk {
	if e.DB.Shared() {
		return policy.Disk{}
	}
	return e.disk(e.DB.Options().Dir)
}

// RoomForUpload refuses more bytes of a file where they would leave too little for other writes.
func (e *Engine) RoomForUpload(size int64) error {
	data := e.DB.Options()
	return withRetry(e.disk(data.FilesDir(), data.Dir).Takes(policy.OfUpload, uint64(max(size, 0))))
}

// withRetry has a refusal say when to try again.
func withRetry(refusal error) error {
	if problem, ok := refusal.(*api.Error); ok { //nolint:errorlint // Policy wraps none.
		problem.RetryAfter = api.Duration(time.Second)
	}
	return refusal
}

func (op *Op[In, Out, Subject]) priority(payer policy.Payer) policy.Priority {
	switch {
	case op.Lane != Urgent, op.Budget == policy.ForRenewals:
		return policy.OfWork
	case op.WhileFrozen, op.Access == policy.ByCode: // releases, and signing in
		return policy.OfRelease
	case payer.Person:
		return policy.OfStop
	}
	return policy.OfWork
}

// needRoom refuses a call that would use the room that is kept for others. A replay needs none.
func (r Run[In, Out, Subject]) needRoom(w *Writer) error {
	room := &r.Engine.room
	if room.measuredFor != w.batch {
		room.measuredFor, room.measured = w.batch, r.Engine.DatabaseDisk()
	}
	refusal := room.measured.Takes(r.op.priority(w.payer), 0)
	if refusal != nil && r.keyed() && !w.byCode && r.op.Reissue == nil {
		if replay, err := w.Used(r.Call.Key); replay || err != nil {
			return err
		}
	}
	return withRetry(refusal)
}

// roomForWork says whether the server may make the writes that agents cause without making one themselves.
func (e *Engine) roomForWork() bool { return e.DatabaseDisk().Takes(policy.OfWork, 0) == nil }

// madeRoom gives up some of the reserve if a write has met a full disk, and reports whether to try again.
func (e *Engine) madeRoom(ctx context.Context, err error) bool {
	if !store.Full(err) || e.DB.Shared() || e.room.reserve == nil || !e.room.reserve.GiveUp() {
		return false
	}
	e.Logger.WarnContext(ctx, "the disk is full, and a stop is using the reserve", "bytes_left", e.room.reserve.Size())
	return true
}

// fillReserve makes the reserve whole, once that leaves room for work.
func (e *Engine) fillReserve(ctx context.Context) error {
	if e.room.reserve == nil {
		return nil
	}
	disk, held := e.DatabaseDisk(), e.room.reserve.Size()
	if held < disk.Reserve() && disk.Takes(policy.OfWork, disk.Reserve()-held) == nil {
		return e.room.reserve.Fill(ctx, disk.Reserve())
	}
	return nil
}
