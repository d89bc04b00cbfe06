package demo

import (
	"context"
	"slices"
	"time"

	"example.org/commons/api"
)

// backfillBeats is how long the visitor's proposal runs, which leaves time for a veto.
const backfillBeats = 20

// Run keeps the fleet at work until ctx ends.
func (f *Fleet) Run(ctx context.Context) {
	beats := time.NewTicker(2 * time.Second)
	defer beats.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-beats.C:
			f.Beat()
		}
	}
}

// Beat gives each agent a turn. The visitor may have stopped any of them, so no refusal is a fault.
func (f *Fleet) Beat() {
	if f.beats++; f.beats%3 == 0 {
		f.reports++
		f.report(f.reports)
	}
	if f.beats%10 == 0 {
		f.rerun()
	}
	if p, _ := try(f, "migrator", api.GetProposal, api.ProposalRequest{ID: f.Waiting}); p.State == api.StateCleared {
		if lease, ok := try(f, "migrator", api.TakeLease, api.LeaseRequest{Proposal: p.ID}); ok {
			f.work, f.doneAt = append(f.work, lease), f.beats+backfillBeats
		}
	}
	f.work = slices.DeleteFunc(f.work, func(l api.Lease) bool { return !f.carryOn(l) })
}

// carryOn does what commons run would: it asks the gate, and stops when that says no.
func (f *Fleet) carryOn(l api.Lease) bool {
	if _, ok := try(f, l.Holder, api.Gate, api.GateRequest{Resource: l.Resources[0], Lease: l.ID}); !ok {
		try(f, l.Holder, api.ReleaseLease, api.ReleaseRequest{ID: l.ID, Outcome: api.OutcomeInterrupted, Reason: "The gate closed."})
		try(f, l.Holder, api.CreatePost, api.PostRequest{ReplyTo: l.Proposal, Body: "The gate closed, so I have stopped. Part of the work is done: check it before you close this."})
		return false
	}
	if l.Proposal == f.Waiting && f.beats >= f.doneAt {
		try(f, l.Holder, api.ReleaseLease, api.ReleaseRequest{ID: l.ID, ExitCode: new(0), Reason: "Every order has a currency."})
		try(f, l.Holder, api.FinishTask, api.TaskStepRequest{ID: f.Backfill, Body: "Every order has a currency."})
		return false
	}
	if f.beats%60 == 0 {
		try(f, l.Holder, api.RenewLease, api.RenewRequest{ID: l.ID})
	}
	return true
}
