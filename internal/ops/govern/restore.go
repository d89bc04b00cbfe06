package govern

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// EndAllLeases ends every lease and place, as a restore must, and counts the leases.
func EndAllLeases(w *engine.Writer) (int, error) {
	leases, err := w.Tx.Leases(store.LeaseFilter{}, engine.Everything)
	if err != nil {
		return 0, err
	}
	for _, l := range leases {
		if err := cutLease(w, l, "the data was restored from a backup"); err != nil {
			return 0, err
		}
	}
	places, err := w.Tx.Waiters()
	if err != nil {
		return 0, err
	}
	for _, place := range places {
		if err := dropWaiter(w, place); err != nil {
			return 0, err
		}
	}
	return len(leases), nil
}

// VoidApprovals has every unfinished proposal wait for an operator, as a restore must, and counts them.
func VoidApprovals(w *engine.Writer) (int, error) {
	// Without its approvals, a proposal that has expired would have longer to live.
	if err := recordExpiriesOn(w, ""); err != nil {
		return 0, err
	}
	proposals, err := w.Tx.Proposals(store.ProposalFilter{}, engine.Everything)
	if err != nil {
		return 0, err
	}
	proposals = slices.DeleteFunc(proposals, func(p policy.Proposal) bool { return p.Ended != "" })
	for _, p := range proposals {
		d := verdict(p, api.PostNotice, &event.ApprovalsVoided{Revision: p.Revision}, event.Notice(
			"The data was restored from a backup, so a veto or hold on proposal %d may be lost. Its approvals are void, and it needs an operator's too.", p.ID))
		if _, err := record(w, p.Restored(), d); err != nil {
			return 0, err
		}
	}
	return len(proposals), nil
}
