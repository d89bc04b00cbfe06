// Package identity owns principals, their grants and tokens, and every way in:
// spawning, invites, workloads and sign-in.
//
// It does not know what a principal was doing when it was stopped. The features
// above it react to its events. Its rules are in policy.
package identity

import (
	"time"

	"example.org/commons/internal/engine"
)

// Feature gives identity's operations and timed work. verify is nil where there are no rules for workloads.
func Feature(verify Verifier) engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{
			whoami, setLabels, setNote, getPrincipal, listPrincipals, spawn, changeGrants,
			suspend, reinstate, retire, suspendFamily, reinstateFamily, listFamilies, getFamily, transfer,
			issueToken, listTokens, revokeToken,
			createInvite, listInvites, revokeInvite, join, exchange(verify), createSignInLink, signIn,
		},
		Reactions: []engine.Reaction{engine.On(revokeLeaked)},
		FollowUps: []engine.FollowUp{storeFamilyStop},
		Chores: []engine.Chore{
			{Every: time.Minute, Run: engine.Sweep(tokensToWarnOf, warnOfToken)},
			{Every: time.Hour, Run: retireIdle},
		},
	}
}
