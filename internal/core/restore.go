package core

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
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
func (c *Core) AfterRestore(ctx context.Context) (r Restored, err error) {
	err = c.serverWrite(ctx, func(w *writer) (err error) {
		head := &w.batch.head
		if head.Tree.Size == 0 {
			return errors.New("there is no log here")
		}
		r = Restored{LastEvent: head.LastAt, Origin: newOrigin()}
		if head.LastID, err = policy.LastIDAfterRestore(head.LastID, head.LastAt, w.now); err != nil {
			return err
		}
		e := entry{action: "log.restore", details: details{Origin: head.Origin}}
		head.Origin = r.Origin
		if r.FirstID, err = w.log(e); err != nil {
			return err
		}
		if r.Leases, err = w.endAllLeases(); err != nil {
			return err
		}
		if r.Proposals, err = w.voidApprovals(); err != nil {
			return err
		}
		return w.freezeAfterRestore(r.LastEvent)
	})
	return r, err
}

func (w *writer) endAllLeases() (int, error) {
	leases, err := w.tx.Leases(store.LeaseFilter{}, everything)
	for _, l := range leases {
		if err == nil {
			err = w.cutLease(l, "lease.end", "the data was restored from a backup")
		}
	}
	if err != nil {
		return 0, err
	}
	return len(leases), w.dropWaiters(func(policy.Waiter) bool { return true })
}

func (w *writer) voidApprovals() (int, error) {
	// Without its approvals, a proposal that has expired would have longer to live.
	if err := w.recordExpiriesOn(""); err != nil {
		return 0, err
	}
	proposals, err := w.tx.Proposals(store.ProposalFilter{}, everything)
	if err != nil {
		return 0, err
	}
	proposals = slices.DeleteFunc(proposals, func(p policy.Proposal) bool { return p.Ended != "" })
	_, err = each(proposals, func(p policy.Proposal) (int64, error) {
		return w.record(p.Restored(), verdict(p, api.PostNotice, "proposal.void", notice(
			"The data was restored from a backup, so a veto or hold on proposal %d may be lost. Its approvals are void, and it needs an operator's too.", p.ID)))
	})
	return len(proposals), err
}

func (w *writer) freezeAfterRestore(lastEvent time.Time) error {
	operators, err := w.operatorNames()
	if err != nil {
		return err
	}
	if _, err := w.freeze("the data was restored from a backup"); err != nil || len(operators) == 0 {
		return err
	}
	return w.tell(operators, entry{action: "log.warn", texts: []text{notice("%s", Restored{LastEvent: lastEvent}.Warning())}})
}

// Warning is what an operator must know.
func (r Restored) Warning() string {
	return "The data is as it was at " + r.LastEvent.Format(time.RFC3339) + ". Every revocation, suspension, retirement, narrowed grant, hold and veto since then is lost, " +
		"so those tokens work again. All agents are frozen. Repeat the stops, and then run: commons unfreeze"
}
