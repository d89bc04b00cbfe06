package api

import "time"

// Prefixes of the codes that are exchanged for a token.
const (
	InvitePrefix = "cmi_"
	SignInPrefix = "cml_"
)

// SignInPath is where a browser takes a sign-in code, as the query's code.
const SignInPath = "/sign-in"

// InviteState says whether an agent can join through an invite now, or what is in the way.
type InviteState string

// The states of an invite.
const (
	InviteUsable          InviteState = "usable"
	InviteSpaceClosed     InviteState = "space_closed"
	InviteRevoked         InviteState = "revoked"
	InviteExpired         InviteState = "expired"
	InviteUsedUp          InviteState = "used_up"
	InviteFamilySuspended InviteState = "family_suspended"
	InviteMakerStopped    InviteState = "maker_stopped"
	InviteMakerLacksScope InviteState = "maker_lacks_scope"
	InviteFrozen          InviteState = "frozen"
	InviteNoRoom          InviteState = "no_room"
)

// Invite lets sandboxes make agents for themselves, below its maker.
type Invite struct {
	ID        int64     `json:"id"`
	Code      string    `json:"code,omitempty" doc:"Shown once."`
	Maker     string    `json:"maker"`
	Prefix    string    `json:"prefix"`
	Scopes    []string  `json:"scopes"`
	Family    string    `json:"family" doc:"Names all who joined through it, to suspend or list them."`
	Space     string    `json:"space,omitempty"`
	Families  Families  `json:"families"`
	Uses      int       `json:"uses"`
	Used      int       `json:"used"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`

	State      InviteState `json:"state" doc:"usable, or the first of space_closed, revoked, expired, used_up, family_suspended, maker_stopped, maker_lacks_scope, frozen and no_room that holds."`
	Why        string      `json:"why,omitempty" doc:"Why nobody can join, in words."`
	Suspension *Restraint  `json:"suspension,omitempty" doc:"Of its family."`
}

// InviteRequest makes an invite.
type InviteRequest struct {
	Prefix    string   `json:"prefix,omitempty" maxLength:"40" doc:"Starts the name of each agent that joins. In a space it is agent unless set."`
	Scopes    []string `json:"scopes,omitzero" maxItems:"200" doc:"Replaces an agent's default set."`
	AddScopes []string `json:"add_scopes,omitempty" maxItems:"200"`
	Uses      int      `json:"uses,omitempty" minimum:"0" maximum:"1000000" doc:"1 unless set."`
	TTL       Duration `json:"ttl,omitempty" doc:"Life of the invite; 24h unless set."`
	TokenTTL  Duration `json:"token_ttl,omitempty" doc:"Life of each agent's token; 30d unless set."`
	Space     string   `json:"space,omitempty" doc:"Those who join are members of this space."`
	Families  Families `json:"families,omitempty" enum:"one,each" doc:"With each, you vouch that they are independent, and they can approve and hold each other; one unless set."`
}

// InviteList is a page of invites, newest first.
type InviteList struct {
	Invites []Invite `json:"invites"`
	Next
}

// RevokeInviteRequest ends an invite, and retires all who joined through it.
type RevokeInviteRequest struct {
	ID          int64  `json:"id" minimum:"1"`
	Reason      string `json:"reason"`
	KeepMembers bool   `json:"keep_members,omitempty" doc:"Only stop further joins."`
}

// JoinRequest turns an invite's code into a new agent. It needs no token.
type JoinRequest struct {
	Code string `json:"code"`
	Name string `json:"name,omitempty" doc:"Follows the invite's prefix; a number unless set."`
	Labels
}

// ExchangeRequest turns a workload's OIDC token into a Commons token. It needs no other.
type ExchangeRequest struct {
	IDToken string `json:"id_token" maxLength:"16384"`
}

// FamilyRequest suspends or reinstates a whole family.
type FamilyRequest struct {
	Family string `json:"family" doc:"As a principal or an invite shows it."`
	Reason string `json:"reason"`
}

// FamilyChange says how many principals a change reached.
type FamilyChange struct {
	Family  string `json:"family"`
	Members int    `json:"members"`
	Remains string `json:"remains,omitempty" doc:"After a reinstatement: who stays suspended, and why, in words."`
}

// TransferRequest gives all of a human's agents and invites to another sponsor.
type TransferRequest struct {
	Name string `json:"name"`
	To   string `json:"to"`
}

// Transferred counts what changed hands.
type Transferred struct {
	Children int `json:"children"`
}

// SignInLinkRequest makes a code that signs a human in, once.
type SignInLinkRequest struct {
	Name string `json:"name,omitempty" doc:"The caller unless set. Only an operator names another."`
}

// SignInLink is a code for SignInPath, or for the sign-in route.
type SignInLink struct {
	Name      string    `json:"name"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expires_at"`
}

// URL gives the link for a browser, on the server at base.
func (l SignInLink) URL(base string) string { return base + SignInPath + "?code=" + l.Code }

// SignInRequest turns a sign-in code into a token. It needs no other.
type SignInRequest struct {
	Code string `json:"code"`
}

// The routes by which a fleet and its people come and go.
var (
	CreateInvite     = Route[InviteRequest, Invite]{"create-invite", "POST", "/v1/invites", "Make an invite"}
	ListInvites      = Route[Page, InviteList]{"list-invites", "GET", "/v1/invites", "List invites"}
	RevokeInvite     = Route[RevokeInviteRequest, Invite]{"revoke-invite", "POST", "/v1/invites/{id}/revoke", "End an invite, with all who joined through it"}
	Join             = Route[JoinRequest, Spawned]{"join", "POST", "/v1/join", "Become an agent through an invite"}
	Exchange         = Route[ExchangeRequest, Spawned]{"exchange", "POST", "/v1/exchange", "Exchange a workload's OIDC token"}
	SuspendFamily    = Route[FamilyRequest, FamilyChange]{"suspend-family", "POST", "/v1/families/{family}/suspend", "Suspend a family, and stop it from growing"}
	ReinstateFamily  = Route[FamilyRequest, FamilyChange]{"reinstate-family", "POST", "/v1/families/{family}/reinstate", "Undo a family's suspension"}
	Transfer         = Route[TransferRequest, Transferred]{"transfer", "POST", "/v1/principals/{name}/transfer", "Replace a sponsor, without stopping their agents"}
	CreateSignInLink = Route[SignInLinkRequest, SignInLink]{"create-sign-in-link", "POST", "/v1/sign-in-links", "Make a one-time sign-in code for a human"}
	SignIn           = Route[SignInRequest, Spawned]{"sign-in", "POST", "/v1/sign-in", "Turn a sign-in code into a token"}
)
