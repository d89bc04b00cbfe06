package policy

import (
	"errors"
	"fmt"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

// InviteCase is an invite with all that decides whether an agent can join through it, but for room.
type InviteCase struct {
	Invite
	MakersLine  Lineage
	MakersToken Token // if an agent made it
	Into        Space
	Closed      Stop // its family's suspension
	Freeze      Freeze
}

// State says whether an agent can join, and if not, why. What is for good comes first.
func (c InviteCase) State(now time.Time) (state api.InviteState, why string) {
	stopped, isStopped := c.MakersLine.Stopped()
	_, refusal := c.Host(c.MakersLine, c.MakersToken, now)
	switch {
	case c.Into.Ended(now):
		return api.InviteSpaceClosed, "the space " + c.Space + " has closed"
	case !c.RevokedAt.IsZero():
		return api.InviteRevoked, "it was revoked at " + words.When(c.RevokedAt, now)
	case !c.MakersToken.RevokedAt.IsZero():
		return api.InviteRevoked, fmt.Sprintf("token %d of %s, which made it, was revoked", c.Token, c.Maker)
	case !now.Before(c.ExpiresAt):
		return api.InviteExpired, "it expired at " + words.When(c.ExpiresAt, now)
	case c.Used >= c.Uses:
		return api.InviteUsedUp, "it was for " + words.Count(c.Uses, "agent")
	case c.Closed.Event != 0:
		return api.InviteFamilySuspended, Detail(OriginOpen(c.Origin(), c.Closed))
	case isStopped && stopped.Name == c.Maker:
		return api.InviteMakerStopped, fmt.Sprintf("its maker %s is %s", c.Maker, stopped.State)
	case isStopped:
		return api.InviteMakerStopped, fmt.Sprintf("%s is %s, and so is its maker %s", stopped.Name, stopped.State, c.Maker)
	case refusal != nil:
		return api.InviteMakerLacksScope, "its maker " + c.Maker + " may no longer make agents here"
	case c.Freeze.Or(&c.Into).On():
		return api.InviteFrozen, Detail(c.Freeze.Or(&c.Into).Refusal())
	}
	return api.InviteUsable, ""
}

// Detail gives what a refusal says is wrong, without its advice, or "" for any other error.
func Detail(refusal error) string {
	if e, ok := errors.AsType[*api.Error](refusal); ok {
		return e.Detail
	}
	return ""
}
