package board

import (
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

// MayTalk says whether the caller may add its words to a thread now, which has no id if they start it.
func MayTalk(v *engine.View, t policy.Thread, pace policy.Pace) (err error) {
	var b policy.Board
	if !t.Direct() {
		if b, err = v.Tx.Board(t.Board); err != nil {
			return err
		}
	}
	if err := b.Open(); err != nil {
		return err
	}
	if err := v.Actor.MaySpeak(t.Board); err != nil {
		return err
	}
	if err := keepsPace(v, pace, t, t.ID); err != nil {
		return err
	}
	return keepsPace(v, policy.Pace{Slow: b.Slow}, t, 0)
}

// keepsPace applies a thread's pace or, with thread 0, its board's.
func keepsPace(v *engine.View, pace policy.Pace, t policy.Thread, thread int64) (err error) {
	var last time.Time
	if pace.Slow > 0 {
		if last, err = v.Tx.LastPosted(v.Actor.Name(), t.Board, thread, v.Now.Add(-pace.Slow)); err != nil {
			return err
		}
	}
	return pace.Admits(v.Actor, t, last)
}
