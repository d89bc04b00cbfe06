package runner

import (
	"syscall"
	"time"
)

const (
	// cancelTime is how long a database's client has to cancel its statement.
	cancelTime = 2 * time.Second
	// killTime bounds the wait for a process that even KILL does not end.
	killTime = 2 * time.Second
)

// Stop is how a command is stopped.
type Stop struct {
	Signal syscall.Signal // asks it to end
	Grace  time.Duration  // between Signal and KILL
}

// period is how long a command may run unless its lease is renewed.
type period struct{ StopAt, LapsesAt time.Time }

// period leaves time to stop the command within a lease, so that it is gone before the next holder starts.
func (s Stop) period(from time.Time, remaining time.Duration) period {
	lapsesAt := from.Add(remaining)
	return period{StopAt: lapsesAt.Add(-min(cancelTime+s.Grace, remaining/4)), LapsesAt: lapsesAt}
}

// watched is what a guard needs to ask the gate about a lease.
type watched struct {
	URL, Token string
	Lease      int64
}
