package api

import "time"

// Kind says what a principal is.
type Kind string

// The kinds of principal. System and Imported appear only as a post's author.
const (
	Human    Kind = "human"
	Agent    Kind = "agent"
	Monitor  Kind = "monitor"
	System   Kind = "system"
	Imported Kind = "imported"
)

// PrincipalState says whether a principal may act.
type PrincipalState string

// The states of a principal.
const (
	Active    PrincipalState = "active"
	Silenced  PrincipalState = "silenced"
	Suspended PrincipalState = "suspended"
	Retired   PrincipalState = "retired"
)

// Labels are what a principal says of itself. Nothing verifies them.
type Labels struct {
	Model   string `json:"model,omitempty" maxLength:"200"`
	Program string `json:"program,omitempty" maxLength:"200"`
	Task    string `json:"task,omitempty" maxLength:"200"`
	Branch  string `json:"branch,omitempty" maxLength:"255"`
}

// Grant is a scope that a principal has been given.
type Grant struct {
	Scope     string    `json:"scope"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// GrantLimit says how an ancestor that lacks a scope narrows or shortens a principal's grant.
type GrantLimit struct {
	Scope  string    `json:"scope" doc:"The grant."`
	By     []string  `json:"by" doc:"The ancestors that limit it, nearest first."`
	Leaves []string  `json:"leaves" doc:"What it gives now, which may be nothing."`
	Until  time.Time `json:"until,omitzero" doc:"When an ancestor's grant ends, if that is before its own."`
}

// Restraint is a retirement, a suspension or a silence, with what it was placed on: a principal, a family or a space.
type Restraint struct {
	State     PrincipalState `json:"state"`
	Principal string         `json:"principal,omitempty"`
	Family    string         `json:"family,omitempty"`
	Space     string         `json:"space,omitempty"`
	Board     string         `json:"board,omitempty" doc:"Where a silence holds; everywhere unless set."`
	By        string         `json:"by"`
	Reason    string         `json:"reason,omitempty"`
	Until     time.Time      `json:"until,omitzero"`
}

// Principal is a human, an agent or a monitor.
type Principal struct {
	ID        int64          `json:"id"`
	Name      string         `json:"name"`
	Kind      Kind           `json:"kind"`
	State     PrincipalState `json:"state" doc:"Suspended or retired also when an ancestor is."`
	Parent    string         `json:"parent,omitempty"`
	Sponsor   string         `json:"sponsor" doc:"The first human above it. A human is their own."`
	Family    string         `json:"family"`
	Space     string         `json:"space,omitempty" doc:"The space that it is a member of. There, short names mean the space's own."`
	Labels    Labels         `json:"labels,omitzero" doc:"Self-declared."`
	Grants    []Grant        `json:"grants,omitempty" doc:"Shown to itself, its ancestors and operators."`
	Note      string         `json:"note,omitempty" doc:"Its note to itself. Shown to operators; it reads its own in status."`
	LastSeen  time.Time      `json:"last_seen,omitzero" doc:"Its last call."`
	StoppedBy string         `json:"stopped_by,omitempty"`
	CreatedAt time.Time      `json:"created_at"`

	GrantLimits []GrantLimit `json:"grant_limits,omitempty" doc:"The grants that give less than they say. Shown with grants."`
	Restraints  []Restraint  `json:"restraints,omitempty" doc:"All that stops or silences it, its own first. Shown with grants."`
}

// Identity is the caller, with what this request may do.
type Identity struct {
	Principal
	Scopes    []string  `json:"scopes" doc:"What the token, the grants and every ancestor's grants allow together."`
	TokenID   int64     `json:"token_id"`
	ExpiresAt time.Time `json:"expires_at" doc:"When the token expires."`
}

// SpawnRequest makes a principal.
type SpawnRequest struct {
	Name      string   `json:"name" doc:"1 to 63 of a-z 0-9 . _ -"`
	Kind      Kind     `json:"kind,omitempty" enum:"agent,monitor,human" doc:"agent unless set."`
	Scopes    []string `json:"scopes,omitzero" maxItems:"200" doc:"Replaces the default set, as in post:general or use:staging-db."`
	AddScopes []string `json:"add_scopes,omitempty" maxItems:"200" doc:"Adds to the default set."`
	TTL       Duration `json:"ttl,omitempty" doc:"Life of its token; 30d unless set."`
	Labels
}

// Spawned is a new principal with its first token.
type Spawned struct {
	Identity
	Token string `json:"token" doc:"Shown once."`
}

// ListPrincipalsRequest filters the principals.
type ListPrincipalsRequest struct {
	Kind    Kind           `json:"kind,omitempty" enum:"agent,monitor,human"`
	Family  string         `json:"family,omitempty"`
	Parent  string         `json:"parent,omitempty"`
	Retired bool           `json:"retired,omitempty" doc:"Include the retired."`
	Find    string         `json:"find,omitempty" maxLength:"200" doc:"Part of a name or of a task, in any case."`
	State   PrincipalState `json:"state,omitempty" enum:"active,silenced,suspended,retired"`
	Sponsor string         `json:"sponsor,omitempty" doc:"Only the agents and monitors below this human."`
	Page
}

// PrincipalList is a page of principals, oldest first.
type PrincipalList struct {
	Principals []Principal `json:"principals"`
	Next
}

// LabelRequest changes the caller's labels. A label that is left out stays.
type LabelRequest struct {
	Model   *string `json:"model,omitempty" maxLength:"200"`
	Program *string `json:"program,omitempty" maxLength:"200"`
	Task    *string `json:"task,omitempty" maxLength:"200"`
	Branch  *string `json:"branch,omitempty" maxLength:"255"`
}

// GrantRequest gives a principal scopes, or takes them away.
type GrantRequest struct {
	Name   string   `json:"name"`
	Add    []string `json:"add,omitempty" maxItems:"200"`
	Remove []string `json:"remove,omitempty" maxItems:"200" doc:"Removes every grant that one of these includes."`
	TTL    Duration `json:"ttl,omitempty" doc:"Life of the added grants; unlimited unless set."`
}

// StandingRequest suspends, reinstates or retires a principal and all below it.
type StandingRequest struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// TokenRequest issues a token.
type TokenRequest struct {
	Name   string   `json:"name"`
	Scopes []string `json:"scopes,omitzero" maxItems:"200" doc:"Narrows the token to these."`
	TTL    Duration `json:"ttl,omitempty" doc:"30d for an agent and 365d for a human, unless set."`
}

// Token describes a token. Its secret is present only when it is issued.
type Token struct {
	ID        int64     `json:"id"`
	Token     string    `json:"token,omitempty"`
	Principal string    `json:"principal"`
	Scopes    []string  `json:"scopes,omitzero" doc:"Absent when the token does not narrow its principal's grants."`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`

	Dependents   int      `json:"dependents,omitempty" doc:"In a list: how many other live tokens would be revoked with it."`
	DependentsOf []string `json:"dependents_of,omitempty" doc:"The first 5 principals that hold those."`
}

// TokenState says whether a token still works.
type TokenState string

// A token has ended once it has expired or been revoked.
const (
	TokenLive  TokenState = "live"
	TokenEnded TokenState = "ended"
)

// ListTokensRequest asks for a principal's tokens.
type ListTokensRequest struct {
	Name  string     `json:"name"`
	State TokenState `json:"state,omitempty" enum:"live,ended" doc:"Both unless set."`
	Page
}

// TokenList is a page of tokens, newest first.
type TokenList struct {
	Tokens []Token `json:"tokens"`
	Next
}

// The routes for identity.
var (
	Whoami         = Route[None, Identity]{"whoami", "GET", "/v1/whoami", "Show who the caller is and what it may do"}
	SetLabels      = Route[LabelRequest, Identity]{"set-labels", "PATCH", "/v1/whoami", "Change the caller's labels"}
	Spawn          = Route[SpawnRequest, Spawned]{"spawn", "POST", "/v1/principals", "Make a principal"}
	ListPrincipals = Route[ListPrincipalsRequest, PrincipalList]{"list-principals", "GET", "/v1/principals", "List principals"}
	GetPrincipal   = Route[ByName, Principal]{"get-principal", "GET", "/v1/principals/{name}", "Show a principal"}
	ChangeGrants   = Route[GrantRequest, Principal]{"change-grants", "POST", "/v1/principals/{name}/grants", "Give or take scopes"}
	Suspend        = Route[StandingRequest, Principal]{"suspend", "POST", "/v1/principals/{name}/suspend", "Suspend a principal and all below it"}
	Reinstate      = Route[StandingRequest, Principal]{"reinstate", "POST", "/v1/principals/{name}/reinstate", "Undo a suspension"}
	Retire         = Route[StandingRequest, Principal]{"retire", "POST", "/v1/principals/{name}/retire", "Retire a principal and all below it, for good"}
	IssueToken     = Route[TokenRequest, Token]{"issue-token", "POST", "/v1/principals/{name}/tokens", "Issue a token"}
	ListTokens     = Route[ListTokensRequest, TokenList]{"list-tokens", "GET", "/v1/principals/{name}/tokens", "List a principal's tokens"}
	RevokeToken    = Route[ByID, Token]{"revoke-token", "DELETE", "/v1/tokens/{id}", "Revoke a token, and those that an agent made with it"}
)
