package policy

import (
	"example.org/commons/api"
)

// Disk is the room on a file system, in bytes. The zero value is one that cannot be measured, and refuses nothing.
type Disk struct{ Free, Total uint64 }

// Priority says how long a write is still taken while the disk fills. The lowest is refused first.
type Priority int

const (
	// OfUpload is that of a file's content.
	OfUpload Priority = iota
	// OfWork is that of posts and every other write, agents' stops and renewals among them.
	OfWork
	// OfRelease is that of letting go of a lease, and of signing in on the way to a stop.
	OfRelease
	// OfStop is that of a person's stop or erasure, which is always tried.
	OfStop
)

// Kept is the room that a write must leave for those above it. A small disk keeps a share of itself.
func (d Disk) Kept(p Priority) uint64 {
	forStops := min(64<<20, d.Total/8)
	switch p {
	case OfUpload:
		return 2 * forStops
	case OfWork:
		return forStops
	case OfRelease:
		return forStops / 4
	default:
		return 0
	}
}

// Reserve is the size of the file that holds room for stops against other programs.
func (d Disk) Reserve() uint64 { return min(16<<20, d.Total/16) }

// Takes refuses a write of some size that would use the room that is kept for others.
func (d Disk) Takes(p Priority, size uint64) error {
	if d.Total == 0 || d.Free >= d.Kept(p)+size {
		return nil
	}
	if p == OfUpload {
		return api.Errorf(api.CodeDiskFull, "the server's disk has no room for this file").
			WithHint("Nothing was kept. Post without it, and tell an operator.")
	}
	return api.Errorf(api.CodeDiskFull, "the server's disk is nearly full, and the rest is kept for people's stops").
		WithHint("Nothing was changed, and reading still works. Tell an operator, and send the write again once they have freed room.")
}

// StopNotRecorded is what a person is told whose stop the server could not store.
func StopNotRecorded(code api.Code) *api.Error {
	why := "the server cannot write to its database"
	if code == api.CodeDiskFull {
		why = "the server's disk is full"
	}
	return api.Errorf(code, "%s, so your stop was not recorded", why).
		WithHint("Its gate now allows no agent, and it will freeze them all once it can write. Have an operator mend that, and then send the stop again.")
}

// Recording says whether a node's record of stops can be relied on.
type Recording struct {
	LostStop bool // a person's stop was not stored, and agents have not yet been frozen for it
	ReadOnly bool // the database takes no stop, and as a standby may lack the latest
}

// Check denies everyone but people where a stop may be missing from the record.
func (r Recording) Check(a Actor) error {
	switch {
	case a.Human():
		return nil
	case r.LostStop:
		return api.Errorf(api.CodeFrozen, "the server could not record a person's stop, so it allows no agent").
			WithHint("Stop work until an operator has mended the server and ended the freeze.")
	case r.ReadOnly:
		return api.Errorf(api.CodeUnavailable, "this node's database is read-only, so it cannot know that nobody has stopped you").
			WithHint("Try again shortly.")
	}
	return nil
}
