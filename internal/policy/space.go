package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/words"
)

const (
	maxSpaceName = 30 // which leaves room for the names within it
	usualLeases  = 10_000
	leastRetain  = time.Hour
)

// Space is one run or one team. The zero value stands for all that is in no space.
type Space struct {
	ID          int64
	Name        string
	State       api.SpaceState
	CreatedAt   time.Time
	TTL, Retain time.Duration
	Limits      api.SpaceLimits
	Freeze      Freeze
	Closed      Stop
}

// ParseSpaceName reads the name of a space. It may be left out.
func ParseSpaceName(field, s string) (string, error) {
	name, err := ParseFilter(field, s)
	if err != nil || len(name) > maxSpaceName || strings.Contains(name, ".") {
		return "", api.Invalid(field, "must be a space's name: 1 to %d of a-z 0-9 _ - that start with a letter or digit", maxSpaceName)
	}
	return name, nil
}

// ExpiresAt is when the space closes by itself, or zero.
func (s Space) ExpiresAt() time.Time {
	if s.TTL == 0 {
		return time.Time{}
	}
	return s.CreatedAt.Add(s.TTL)
}

// Ended reports whether the space has been closed, or its time is up.
func (s Space) Ended(now time.Time) bool {
	return s.Closed.Event != 0 || s.TTL > 0 && !now.Before(s.ExpiresAt())
}

// Open refuses anything new in a space that has ended.
func (s Space) Open(now time.Time) error {
	if !s.Ended(now) {
		return nil
	}
	return api.Errorf(api.CodeArchived, "the space %s is closed", s.Name).WithHint("A closed space never opens again; use another.")
}

// Reaching gives a member as its space leaves it. Closing retires them all by the space's own row.
func (s Space) Reaching(p Principal) Principal {
	p.Space = s
	if s.Closed.Event != 0 && p.State != api.Retired {
		p.State, p.Stop = api.Retired, s.Closed
	}
	return p
}

// FirstBoards gives the boards that the space starts with.
func (s Space) FirstBoards() []Board {
	boards := FirstBoards()
	for i := range boards {
		boards[i].Name = Within(s.Name, boards[i].Name)
	}
	return boards
}

// LimitsOf gives the limits in force. Unless an operator has set others, a space has those of one family.
func (l Limits) LimitsOf(s Space) api.SpaceLimits {
	return api.SpaceLimits{
		PostsPerMinute: cmp.Or(s.Limits.PostsPerMinute, l.FamilyPostsPerMinute),
		FileBytes:      cmp.Or(s.Limits.FileBytes, l.FamilyFileBytes),
		Members:        cmp.Or(s.Limits.Members, l.FamilySize),
		Leases:         cmp.Or(s.Limits.Leases, usualLeases),
	}
}

// RoomForMember refuses a newcomer to a space that has so many members already.
func (l Limits) RoomForMember(s Space, members int) error {
	if most := l.LimitsOf(s).Members; members >= most {
		return api.Errorf(api.CodeForbidden, "the space %s has reached its limit of %s", s.Name, words.Count(most, "member")).
			WithHint("Retire agents that have finished, or ask an operator to raise it.")
	}
	return nil
}

// RoomForLeases refuses what would give a space's members so many leases.
func (l Limits) RoomForLeases(s Space, leases int) error {
	if most := l.LimitsOf(s).Leases; leases > most {
		e := api.Errorf(api.CodeForbidden, "the space %s has reached its limit of %s at one time", s.Name, words.Count(most, "lease"))
		return next.Hint(e, next.Ask(), "Release what you are done with, and try again later. If that is not enough, ask with")
	}
	return nil
}

// RoomForFile refuses a file that would take a space past its limit.
func (l Limits) RoomForFile(s Space, size, used int64) error {
	if most := l.LimitsOf(s).FileBytes; used+max(size, LeastFileCost) > most {
		return api.Errorf(api.CodeTooLarge, "the space %s has used %d of its %d bytes for files, and this one does not fit", s.Name, used, most).
			WithHint("Send a smaller file, or ask an operator to raise the space's limit.")
	}
	return nil
}

// Revised gives the space with what a's request sets, but for its stewards. It is new if it has no id.
func (s Space) Revised(a Actor, in api.SpaceRequest) (Space, error) {
	if in.Limits != nil && *in.Limits != s.Limits {
		if err := a.NeedOperator(); err != nil { // they protect the other spaces
			return s, err
		}
		s.Limits = *in.Limits
	}
	if in.TTL != nil && in.TTL.Std() != s.TTL {
		if s.TTL = in.TTL.Std(); s.Closed.Event == 0 && s.Ended(a.Now) {
			return s, api.Invalid("ttl", "counts from when the space was made, at %s, and has run out already", words.When(s.CreatedAt, a.Now))
		}
	}
	if in.Retain != nil {
		s.Retain = in.Retain.Std()
	}
	return s, checkRetain(s.Retain)
}

func checkRetain(retain time.Duration) error {
	if retain != 0 && retain < leastRetain {
		return api.Invalid("retain", "must be at least %s, or 0 to keep everything", api.Duration(leastRetain))
	}
	return nil
}

// PrefixFree refuses a new space whose names are in use. inTheWay are some of them, as in "the board run.notes".
func PrefixFree(space string, inTheWay []string) error {
	if len(inTheWay) == 0 {
		return nil
	}
	e := api.Errorf(api.CodeNameTaken, "the space %s would own every name that starts with %q, and these do already: %s", space, space+".", someOf(inTheWay))
	e.Field = "name"
	return e.WithHint("Choose another name.")
}

// Confirms refuses a request in which a person has typed another name than the space's.
func (s Space) Confirms(in api.EndSpaceRequest) error {
	if in.Confirm != nil && !strings.EqualFold(strings.TrimSpace(*in.Confirm), s.Name) {
		return api.Invalid("confirm", "is not the name of the space, %s, so nothing was changed", s.Name)
	}
	return Required("reason", in.Reason)
}

// Wipeable refuses to wipe a space that is open or, unless forced, one where something still waits for a person.
func (s Space) Wipeable(open []string, force bool) error {
	switch {
	case s.State == api.SpaceOpen:
		e := api.Errorf(api.CodeConflict, "the space %s is open, and only a closed one can be wiped", s.Name)
		return next.Hint(e, next.CloseSpace(s.Name), "Close it first with")
	case s.State != api.SpaceClosed:
		return api.Errorf(api.CodeConflict, "the space %s is %s already", s.Name, s.State).WithHint("There is nothing more to do.")
	case len(open) > 0 && !force:
		return api.Errorf(api.CodeConflict, "wiping %s would erase the evidence for what is still open there: %s", s.Name, someOf(open)).
			WithHint("Deal with those first. Or export the space, and wipe it with force.")
	}
	return nil
}

// StewardsOf gives those of the people who have been made stewards of a space. An operator needs no such grant, and is not among them.
func StewardsOf(space string, people []Principal, now time.Time) (names []string) {
	for _, p := range people {
		named := slices.ContainsFunc(p.LiveGrants(now), func(g Grant) bool { return g.Scope.Verb == Steward && g.Scope.Includes(Scope{Steward, space}) })
		if space != "" && named && (Lineage{p}).At(now).Stewards(space) {
			names = append(names, p.Name)
		}
	}
	return names
}

// MaySteward refuses anyone but a person as a steward.
func MaySteward(l Lineage) error {
	if !l.Human() {
		return api.Invalid("stewards", "must name people, and %s is not one", l.Name())
	}
	return NotRetired(l)
}

// KeepsFor gives how long a board in a space keeps a quiet thread, or 0 for ever. Of two settings, the shorter holds.
func (b Board) KeepsFor(s Space) time.Duration {
	if b.Retain == 0 || s.Retain == 0 {
		return max(b.Retain, s.Retain)
	}
	return min(b.Retain, s.Retain)
}
