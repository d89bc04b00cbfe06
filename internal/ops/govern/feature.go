// Package govern owns resources, their routes, proposals, holds, vetoes, leases, the gate and the freeze.
//
// It loads the facts that bear on a decision, and policy makes it. It speaks
// through board, and reacts to identity's stops.
package govern

import (
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
)

// Feature gives governing's operations and timed work. It counts the gate's answers in counts.
func Feature(counts *GateCounts, tester RouteTester) engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{
			createResource, updateResource, listResources, getResource, apply(tester),
			setRoute(tester), getRoute, deleteRoute,
			propose, amend, getProposal, listProposals, listRevisions, approve, veto, withdraw, closeProposal,
			placeHold, liftHold, listHolds, planMaintenance, getFreeze, startFreeze, endFreeze,
			takeLease, getLease, listLeases, renewLease, releaseLease, watchLease, gate(counts),
			getRules, claim, releaseClaims, checkPaths,
		},
		Reactions: []engine.Reaction{
			engine.On(endWork[*event.PrincipalSuspended]),
			engine.On(endWork[*event.PrincipalRetired]),
			engine.On(endWork[*event.FamilySuspended]),
			engine.On(endWork[*event.InviteRevoked]),
			engine.On(func(w *engine.Writer, id int64, _ *event.SpaceClosed) error { return w.Later(endRestOfWork, id, 0) }),
			engine.On(freezeForLostStops),
		},
		Sequels:   sequels,
		FollowUps: []engine.FollowUp{tellTwinsOfHold, tellTwinsOfVeto, tellOfHold, endRestOfWork},
		Chores: []engine.Chore{
			{Every: time.Second, Run: engine.Sweep(lapsedLeases, recordLapse)},
			{Every: 15 * time.Second, Run: engine.InSlices(claimsToKeep)},
			{Every: time.Minute, Run: engine.InSlices(expiredAnywhere)},
			{Every: time.Second, Run: engine.Sweep(lostPlaces, dropWaiter)},
			{Every: 5 * time.Second, Run: engine.Sweep(warningsDue, warnOfMaintenance)},
		},
	}
}
