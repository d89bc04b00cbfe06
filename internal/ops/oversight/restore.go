package oversight

import (
	"context"
	"errors"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/govern"
	"example.org/commons/internal/ops/task"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
)

// Restored says what the restore rule did.
type Restored struct {
	LastEvent time.Time `json:"last_event"` // whatever came after this is lost
	FirstID   int64     `json:"first_id"`
	Origin    string    `json:"origin"`
	Leases    int       `json:"leases"`    // ended
	Proposals int       `json:"proposals"` // that now need an operator's approval
}

// AfterRestore makes data that has gone back in time safe to serve. Stops may
// have been lost, so nothing goes on until an operator has looked.
//
// Receipts and inboxes stay. A retry of a write that survived is still done
// once, and every new item lies beyond any cursor from the lost history.
func AfterRestore(ctx context.Context, e *engine.Engine) (r Restored, err error) {
	err = e.Write(ctx, func(w *engine.Writer) error {
		head := w.Head()
		if head.Tree.Size == 0 {
			return errors.New("there is no log here")
		}
		lastID, err := policy.LastIDAfterRestore(head.LastID, head.LastAt, w.Now)
		if err != nil {
			return err
		}
		r = Restored{LastEvent: head.LastAt, Origin: w.BeginNewLog(lastID)}
		if r.FirstID, err = w.Log(engine.Entry{Event: &event.LogRestored{Earlier: head.Origin}}); err != nil {
			return err
		}
		if r.Leases, err = govern.EndAllLeases(w); err != nil {
			return err
		}
		if err := task.EndAllTakes(w); err != nil {
			return err
		}
		if r.Proposals, err = govern.VoidApprovals(w); err != nil {
			return err
		}
		if _, err := govern.Freeze(w, "the data was restored from a backup"); err != nil {
			return err
		}
		operators, err := w.OperatorNames()
		if err != nil || len(operators) == 0 {
			return err
		}
		return board.Tell(w, operators, &event.RestoreExplained{}, "", event.Notice("%s", r.losses()), event.Next(next.Unfreeze(), adviceAfterRestore))
	})
	return r, err
}

const adviceAfterRestore = "Repeat the stops, and then run"

func (r Restored) losses() string {
	return "The data is as it was at " + r.LastEvent.Format(time.RFC3339) + ". Every revocation, suspension, retirement, " +
		"narrowed grant, hold and veto since then is lost, so those tokens work again. All agents are frozen."
}

// Warning is what an operator must know.
func (r Restored) Warning() string {
	return r.losses() + " " + adviceAfterRestore + ": " + next.Command(next.Unfreeze())
}
