package event

import (
	"time"

	"example.org/commons/api"
)

func init() {
	declare(&PrincipalCreated{}, "principal.create")
	declare(&GrantsChanged{}, "principal.grant")
	declare(&PrincipalSuspended{}, "principal.suspend")
	declare(&PrincipalReinstated{}, "principal.reinstate")
	declare(&PrincipalRetired{}, "principal.retire")
	declare(&LabelsSet{}, "principal.label")
	declare(&NoteSet{}, "principal.note")
	declare(&Woken{}, "principal.wake")
	declare(&AgentsTransferred{}, "principal.transfer")
	declare(&FamilySuspended{}, "family.suspend")
	declare(&FamilyReinstated{}, "family.reinstate")
	declare(&TokenIssued{}, "token.issue")
	declare(&TokenRevoked{}, "token.revoke")
	declare(&TokenLeaked{}, "token.leak")
	declare(&TokenExpiring{}, "token.warn")
	declare(&InviteCreated{}, "invite.create")
	declare(&InviteRekeyed{}, "invite.rekey")
	declare(&InviteRevoked{}, "invite.revoke")
	declare(&SignInOffered{}, "signin.offer")
	declare(&OperatorRecovered{}, "operator.recover")
}

// Stopped is the part of an event that suspends or retires principals. It is not logged.
type Stopped struct {
	fact
	State   api.PrincipalState `json:"-"`
	Reached []string           `json:"-"` // all whom it stopped, or else more than one write should tend to
}

// Stop is an Event that may stop principals.
type Stop interface {
	Event
	AsStop() *Stopped
}

// AsStop gives whom the event stopped.
func (s *Stopped) AsStop() *Stopped { return s }

// PrincipalCreated is the making of a human, an agent or a monitor.
type PrincipalCreated struct {
	fact
	Kind   api.Kind `json:"kind,omitempty"`
	Parent string   `json:"parent,omitempty"`
	Family string   `json:"family,omitempty"`
	Scopes []string `json:"scopes,omitzero"`
	Origin string   `json:"origin,omitempty"`
}

// GrantsChanged gives scopes until one time, or takes them.
type GrantsChanged struct {
	fact
	Scopes    []string  `json:"scopes,omitzero"`
	Removed   []string  `json:"removed,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// PrincipalSuspended stops a principal and all below it.
type PrincipalSuspended struct{ Stopped }

// PrincipalReinstated undoes PrincipalSuspended.
type PrincipalReinstated struct{ fact }

// PrincipalRetired stops a principal and all below it, for good.
type PrincipalRetired struct{ Stopped }

// LabelsSet has a principal's labels as its texts.
type LabelsSet struct{ fact }

// NoteSet has a principal's note to itself as its body.
type NoteSet struct{ fact }

// Woken says that an idle agent was woken for a post.
type Woken struct {
	fact
	Post int64 `json:"post"`
}

// AgentsTransferred gives a person's agents to another.
type AgentsTransferred struct {
	fact
	To    string `json:"principal,omitempty"`
	Count int    `json:"count,omitempty"`
}

// FamilySuspended stops all who came through an invite or a rule.
type FamilySuspended struct{ Stopped }

// FamilyReinstated undoes FamilySuspended.
type FamilyReinstated struct{ fact }

// TokenIssued is the making of a token.
type TokenIssued struct {
	fact
	Scopes    []string  `json:"scopes,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// TokenRevoked ends a token, and those that end with it.
type TokenRevoked struct {
	fact
	Principal string `json:"principal,omitempty"`
	Count     int    `json:"count,omitempty"`
}

// TokenLeaked tells a sponsor that a token was found in a text.
type TokenLeaked struct{ Posted }

// TokenExpiring warns a sponsor ahead of a token's end.
type TokenExpiring struct{ Posted }

// InviteCreated is the making of an invite.
type InviteCreated struct {
	fact
	Scopes    []string  `json:"scopes,omitzero"`
	Prefix    string    `json:"prefix,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Uses      int       `json:"count,omitempty"`
	Each      bool      `json:"each,omitempty"` // who joins is a family of its own
}

// InviteRekeyed gives an invite a new code.
type InviteRekeyed struct{ fact }

// InviteRevoked ends an invite, and perhaps retires all who joined.
type InviteRevoked struct {
	Stopped
	Retires bool `json:"retires,omitempty"`
}

// SignInOffered is the making of a sign-in code.
type SignInOffered struct {
	fact
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// OperatorRecovered precedes a token that was issued from the data itself.
type OperatorRecovered struct{ fact }
