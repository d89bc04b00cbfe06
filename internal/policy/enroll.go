package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

const (
	inviteTTL = day
	// UsualPrefix starts the names of those who join a space, unless the invite has another.
	UsualPrefix = "agent"
	// SignInCodeTTL is how long a sign-in link waits to be used.
	SignInCodeTTL = 15 * time.Minute
	// LinkSessionTTL is the life of the token that a link gives.
	LinkSessionTTL = 30 * day
)

// Invite lets sandboxes make agents below its maker.
type Invite struct {
	ID         int64
	Maker      string
	Token      int64  // the agent's token that made it, with which it is revoked
	Narrowed   Scopes // as the token that made it was
	Prefix     string
	Space      string
	Each       bool // who joins is a family of its own
	Scopes     Scopes
	Uses, Used int
	TokenTTL   time.Duration
	ExpiresAt  time.Time
	RevokedAt  time.Time
}

// Origin names all who joined through the invite. No principal's name has a colon.
func (i Invite) Origin() string { return "invite:" + strconv.FormatInt(i.ID, 10) }

// IsOrigin reports whether a family is named for an invite or an OIDC rule, and not for its topmost agent.
func IsOrigin(family string) bool { return strings.Contains(family, ":") }

// ParseFamily reads an agent's name, invite:ID or oidc:RULE. It may be left out.
func ParseFamily(field, s string) (string, error) {
	kind, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(s)), ":")
	if (kind == "invite" || kind == "oidc") && validName(rest) {
		return kind + ":" + rest, nil
	}
	return ParseFilter(field, s)
}

// NewInvite gives a's invite, which can make nothing that a could not spawn.
func NewInvite(a Actor, b Birth, in api.InviteRequest) (Invite, error) {
	child, err := Child(a, b)
	i := Invite{
		Maker: a.Name(), Narrowed: a.Token.Scopes, Prefix: b.Name, Scopes: child.Scopes(a.Now), Uses: cmp.Or(in.Uses, 1),
		TokenTTL: in.TokenTTL.Std(), ExpiresAt: a.Now.Add(cmp.Or(in.TTL.Std(), inviteTTL)),
	}
	i.Space, i.Each = b.Space.Name, in.Families == api.FamiliesEach
	i.ExpiresAt = firstEnd(i.ExpiresAt, b.Space.ExpiresAt())
	if a.Human() || err != nil {
		return i, err
	}
	if i.Each {
		return i, api.Errorf(api.CodeForbidden, "only a person can vouch that agents are independent of each other").WithHint("Leave families out.")
	}
	i.Token, i.ExpiresAt = a.Token.ID, earlier(i.ExpiresAt, a.Token.ExpiresAt)
	return i, nil
}

// MayManageInvites says whether a may see and revoke a maker's invites into a space, or with "" into none.
func MayManageInvites(a Actor, maker Lineage, space string) error {
	if a.Stewards(space) {
		return nil
	}
	if a.Name() == maker.Name() {
		return a.needInToken(Scope{Spawn, "*"})
	}
	return MayOversee(a, maker)
}

// MayRekey says whether a, who once made the invite, may be given a new code for it.
func (i Invite) MayRekey(a Actor, maker Lineage) error {
	if err := MayManageInvites(a, maker, i.Space); err != nil {
		return err
	}
	return mayGive(a, api.Agent, i.Scopes)
}

// BadCode is the answer to an invite or a sign-in code that cannot be used.
func BadCode(why string) *api.Error {
	return api.Errorf(api.CodeUnauthenticated, "%s", why).WithHint("Ask whoever gave you the code for a new one.")
}

// Host gives the maker as it acts for whoever joins: under the agent's token
// that made the invite, or for a human under one that is narrowed as theirs was.
func (i Invite) Host(maker Lineage, token Token, now time.Time) (Actor, error) {
	if i.Token == 0 {
		token = Token{Scopes: i.Narrowed, ExpiresAt: i.ExpiresAt}
	}
	a := Actor{Lineage: maker, Token: token, Now: now}
	switch {
	case !i.RevokedAt.IsZero(), !token.RevokedAt.IsZero():
		return a, BadCode("the invite was revoked")
	case !now.Before(i.ExpiresAt):
		return a, BadCode("the invite expired at " + words.When(i.ExpiresAt, now))
	}
	if err := a.Admit(); err != nil {
		return a, err
	}
	return a, MaySpawn(a, api.Agent, i.Space)
}

// Joiner gives the agent that joins. Its name is the prefix and what it asked for, or else n.
func (i Invite) Joiner(host Actor, space Space, asked string, n int64) (Principal, error) {
	if i.Used >= i.Uses {
		return Principal{}, BadCode("the invite has been used up")
	}
	prefix := Unpunctuated(i.Prefix) + "-"
	rest := strings.TrimPrefix(Within(i.Space, strings.ToLower(strings.TrimSpace(asked))), prefix)
	rest = strings.TrimPrefix(rest, Within(i.Space, ""))
	name, err := ParseNewName("name", prefix+cmp.Or(rest, strconv.FormatInt(n, 10)))
	if err != nil {
		return Principal{}, err
	}
	return Member(host, Birth{Name: name, Space: space, Scopes: i.Scopes}, i.Origin(), i.Each)
}

// Member gives an agent that comes through an origin, with as much of its scopes as its host has now.
// With each it is a family of its own, and is still limited with the others.
func Member(host Actor, b Birth, origin string, each bool) (Principal, error) {
	b.Kind, b.Scopes = api.Agent, host.share(b.Scopes)
	p, err := Child(host, b)
	if p.Origin = origin; host.Human() {
		p.Cohort = origin
	}
	if host.Human() && !each {
		p.Family = origin
	}
	return p, err
}

// MaySponsor refuses a workload rule's sponsor, which is nil if there is none of that name, unless it is an active human.
func MaySponsor(sponsor Lineage, rule string) error {
	if sponsor != nil && sponsor.Human() && sponsor.State() == api.Active {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "the sponsor in the rule %s is not an active human", rule).WithHint("An operator must correct the config file.")
}

// OriginOpen refuses newcomers to a family that has been suspended.
func OriginOpen(origin string, closed Stop) error {
	if closed.Event == 0 {
		return nil
	}
	return closed.refuse(api.CodeSuspended, "the family "+origin+" is suspended").WithHint("Stop work until %s or an operator reinstates it.", closed.By)
}

// MayReopen says whether a may undo, or replace, a family's suspension.
func MayReopen(a Actor, origin string, closed Stop) error {
	return closed.mayUndo(a, origin+" was suspended")
}

// NameFor turns what an identity provider calls someone into a name in a space, or with "" in none.
func (spaces SpaceNames) NameFor(space, outside string) string {
	const forANumber = 17
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(outside), "-"), "._-")
	if name == "" || slices.Contains(reserved, name) || strings.HasPrefix(name, api.TokenPrefix) {
		name = "id-" + name
	}
	if spaces.Of(name) != space {
		name = Within(space, strings.ReplaceAll(name, ".", "-"))
	}
	return name[:min(len(name), maxName-forANumber)]
}

// Regrant gives grants with what a rule gave before replaced by what it gives
// now. What has not changed in the rule stays as people have left it.
func Regrant(grants []Grant, before, after Scopes, now time.Time) []Grant {
	kept := slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool {
		return g.ExpiresAt.IsZero() && slices.Contains(before, g.Scope) && !slices.Contains(after, g.Scope)
	})
	added := slices.DeleteFunc(slices.Clone(after), func(s Scope) bool { return slices.Contains(before, s) })
	return addGrants(kept, lasting(added), now)
}

// MayTakeOver refuses a new sponsor under whom an agent would lose a scope.
func MayTakeOver(to Lineage, from Lineage, children []Principal, now time.Time) error {
	if !from.Human() || !to.Human() || from.Name() == to.Name() {
		return api.Invalid("to", "must be a human, and not the one who hands over")
	}
	if _, stopped := to.Stopped(); stopped {
		return api.Errorf(api.CodeConflict, "%s is %s", to.Name(), to.State()).WithHint("Choose an active sponsor.")
	}
	for _, child := range children {
		for _, s := range (Lineage{child, from.Self()}).At(now).Scopes() {
			if !to.At(now).Has(s) {
				e := api.Errorf(api.CodeConflict, "%s would lose %s, which %s lacks", child.Name, s, to.Name())
				return next.Hint(e, next.Grant(to.Name(), s.String()), "Grant it first")
			}
		}
	}
	return nil
}

// FollowsFamily reports whether a change of its whole family's state applies
// to a member. earlier is the event that suspended the family, if one has.
// A suspension of the member's own is neither undone nor weakened with it.
func (p Principal) FollowsFamily(state api.PrincipalState, earlier int64, by Stop) bool {
	switch {
	case state == api.Retired:
		return true
	case p.State == api.Suspended:
		return p.Stop.Event == earlier || by.Rank > p.Stop.Rank
	default:
		return state == api.Suspended
	}
}

// RetiredAsIdle reports whether only the server retired it, so that whoever it stood for may come again.
func (p Principal) RetiredAsIdle() bool { return p.State == api.Retired && p.Stop.By == SystemName }

// FamilyStop gives a state to all who came through an origin. The zero value changes nobody.
type FamilyStop struct {
	Origin  string
	State   api.PrincipalState
	Earlier int64 // the event that had suspended the family, if one had
	Stop
}

// FamilyStops has at most one for each origin.
type FamilyStops []FamilyStop

// Of gives an origin's stop, or the zero value.
func (stops FamilyStops) Of(origin string) FamilyStop {
	if i := slices.IndexFunc(stops, func(s FamilyStop) bool { return s.Origin == origin }); i >= 0 {
		return stops[i]
	}
	return FamilyStop{}
}

// Reaching gives a member as the stop leaves it, and whether that is a change.
func (s FamilyStop) Reaching(p Principal) (Principal, bool) {
	if s.State == "" || p.State == api.Retired || !p.FollowsFamily(s.State, s.Earlier, s.Stop) {
		return p, false
	}
	p.State, p.Stop = s.State, s.Stop
	return p, true
}
