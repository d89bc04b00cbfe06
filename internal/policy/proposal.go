package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

const (
	openFor = 7 * day
	// ClearedFor is how long a cleared proposal waits to be used, and so the soonest that any expires.
	ClearedFor = day
	// DefaultDuration is how long a proposal's work may take, unless it says.
	DefaultDuration = time.Hour
)

// Proposal is the facts of a plan. Its state follows from them, in Case.Assess.
type Proposal struct {
	ID        int64
	Proposer  string
	Board     string
	Space     string // its board's
	Resources []string
	Revision  int
	Version   int64 // the event that holds this revision's texts
	Title     string
	Command   []string
	Paths     Paths
	Pins      []api.Pinned
	Requests  Patterns // the only writes that pass under its lease, unless there are none
	Duration  time.Duration
	Retries   int // the attempts that it may have beyond the first
	CreatedAt time.Time
	RevisedAt time.Time
	Approvals []Approval // of this revision, oldest first

	// NeedsOperator is set by a restore, which may have lost a veto.
	NeedsOperator bool

	Failures int       // the attempts at this revision that failed and left another
	FailedAt time.Time // when the last such attempt, at any revision, did

	Lease   int64     // the latest lease of the present attempt; 0 until that starts
	Ended   api.State // "" until it ends
	NotRun  bool      // it had a lease, and is reported never to have run
	End     Stop
	Settled bool // it has ended, and none of its work is half done
}

// Started reports whether the present attempt has begun.
func (p Proposal) Started() bool { return p.Lease != 0 }

// MayHaveExpired reports whether the proposal is old enough for its holds and its twins' vetoes to decide if it has ended.
func (p Proposal) MayHaveExpired(now time.Time) bool {
	return p.Ended == "" && !p.Started() && now.Sub(p.RevisedAt) >= ClearedFor
}

// Thread is the proposal's thread.
func (p Proposal) Thread() Thread {
	return Thread{ID: p.ID, Board: p.Board, Kind: api.PostProposal, Members: []string{p.Proposer}, Resources: p.Resources}
}

// Finish gives the proposal as it is once it has ended in state. Work that was
// cut short stays unsettled, and goes on blocking its resources.
func (p Proposal) Finish(state api.State, by Stop) Proposal {
	p.Ended, p.End = state, by
	p.Settled = !p.Started() || state == api.StateDone || state == api.StateFailed
	return p
}

func sameCommand(a, b []string) bool { return len(a) > 0 && slices.Equal(a, b) }

func shareOne(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// ParseCommand refuses a shell line where a list of arguments is meant, since
// the command that runs is compared with it argument by argument.
func ParseCommand(args []string) ([]string, error) {
	switch {
	case len(args) == 0:
		return nil, nil
	case strings.TrimSpace(args[0]) == "":
		return nil, api.Invalid("command", "must start with a program")
	case slices.ContainsFunc(args, func(arg string) bool { return strings.ContainsRune(arg, 0) }):
		return nil, api.Invalid("command", "contains a NUL character")
	case len(args) == 1 && strings.ContainsAny(args[0], " \t\n"):
		return nil, api.Invalid("command", `must be a list of arguments, not one line: ["psql", "-f", "up.sql"], or ["sh", "-c", "LINE"]`)
	}
	return args, nil
}

// Pin gives pins with one more.
func Pin(pins []api.Pinned, pin api.PinnedFile, sha256 string) ([]api.Pinned, error) {
	pin.Path = path.Clean(strings.ReplaceAll(strings.TrimSpace(pin.Path), `\`, "/"))
	switch {
	case pin.Path == "." || strings.ContainsFunc(pin.Path, unicode.IsControl):
		return nil, api.Invalid("pins", "must each have the path of a file")
	case slices.ContainsFunc(pins, func(p api.Pinned) bool { return p.Path == pin.Path }):
		return nil, api.Invalid("pins", "has one path twice")
	}
	return append(pins, api.Pinned{PinnedFile: pin, SHA256: sha256}), nil
}

// NewProposal gives a's proposal on some resources, before it has an id or pins.
func NewProposal(a Actor, resources []Resource, in api.ProposeRequest) (p Proposal, err error) {
	if err := mayPropose(a, resources); err != nil {
		return p, err
	}
	if err := Required("title", in.Title); err != nil {
		return p, err
	}
	if err := Required("plan", in.Plan); err != nil {
		return p, err
	}
	p = Proposal{Proposer: a.Name(), Board: resources[0].BoardFor(a), Title: in.Title, CreatedAt: a.Now, Duration: cmp.Or(in.Duration.Std(), DefaultDuration)}
	p.Retries = max(in.Attempts-1, 0)
	p.Space = a.SpaceOf(p.Board)
	for _, r := range resources {
		p.Resources = append(p.Resources, r.Name)
	}
	if p.Command, err = ParseCommand(in.Command); err != nil {
		return p, err
	}
	if p.Requests, err = ParsePatterns("requests", in.Requests); err != nil {
		return p, err
	}
	p.Paths, err = ParsePaths("paths", in.Paths)
	return p, err
}

func mayPropose(a Actor, resources []Resource) error {
	if len(resources) == 0 {
		return api.Invalid("resources", "must name at least one resource")
	}
	for _, r := range resources {
		if err := a.Need(Use, r.Name); err != nil {
			return err
		}
		if err := r.InService(); err != nil {
			return err
		}
		if r.BoardFor(a) != resources[0].BoardFor(a) {
			return api.Invalid("resources", "must share a board, and %s and %s do not", resources[0].Name, r.Name)
		}
	}
	return nil
}

// Case is a proposal with every fact that bears on it, at a time.
type Case struct {
	Proposal
	On        []Resource
	Holds     []Hold     // on its resources or any proposal there, since this revision
	Vetoed    []Proposal // on its resources, whose veto has bound twins since this revision
	Latest    Lease      // zero until it has run
	People    map[string]Lineage
	Operators []string
	Stewards  []string // of its space
	Veil      Veil     // of whoever is told of it
	Now       time.Time
}

// Names gives the principals that the case needs in People, besides the operators and stewards.
func (c Case) Names() []string {
	names := []string{c.Proposer}
	for _, r := range c.On {
		names = append(names, r.Owners...)
	}
	for _, ap := range c.Approvals {
		names = append(names, ap.By)
	}
	for _, v := range c.Vetoed {
		names = append(names, v.Proposer, v.End.By)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c Case) person(name string) Actor { return c.People[name].At(c.Now) }

func (c Case) ownedBy(a Actor) bool {
	return slices.ContainsFunc(c.On, func(r Resource) bool { return r.OwnedBy(a) })
}

// inCharge reports whether a has an operator's say on all of the proposal's resources.
func (c Case) inCharge(a Actor) bool {
	return !slices.ContainsFunc(c.Resources, func(name string) bool { return !a.InChargeOf(name) })
}

// standIns gives the stewards if the resource is their space's, and otherwise the operators.
func (c Case) standIns(r Resource) []string {
	if len(c.Stewards) > 0 && Owns(c.Space, r.Name) {
		return c.Stewards
	}
	return c.Operators
}

// ActiveOwners gives the active owners of its resources. Where a resource has
// none, stewards or operators stand in.
func (c Case) ActiveOwners() []string {
	var names []string
	for _, r := range c.On {
		owners := slices.DeleteFunc(slices.Clone(r.Owners), func(o string) bool { return !r.OwnedBy(c.person(o)) })
		if len(owners) == 0 {
			owners = c.standIns(r)
		}
		names = append(names, owners...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Unfinished refuses an act on a proposal that has ended.
func (c Case) Unfinished() error {
	switch state := c.Assess().State; {
	case state == api.StateVetoed:
		return c.vetoError().WithStatus(api.CodeConflict.Status())
	case state.Ended():
		return api.Errorf(api.CodeConflict, "proposal %d has ended: it is %s", c.ID, state).WithHint("File a new proposal if there is more to do.")
	}
	return nil
}

// NeedProposer denies anyone but the proposer.
func (c Case) NeedProposer(a Actor, act string) error {
	if a.Name() == c.Proposer {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only its proposer, %s, may %s proposal %d", c.Proposer, act, c.ID).
		WithHint("Reply in its thread, or file a proposal of your own.")
}

// MayAmend says whether a may amend the proposal.
func (c Case) MayAmend(a Actor) error {
	if err := c.NeedProposer(a, "amend"); err != nil {
		return err
	}
	return a.needUse(c.Resources)
}

// MayWithdraw says whether a may withdraw the proposal. A proposer that has lost its grant still may.
func (c Case) MayWithdraw(a Actor) error {
	if err := c.NeedProposer(a, "withdraw"); err != nil {
		return err
	}
	return a.needUseInToken(c.Resources)
}

// Abandoned reports whether the proposal counts as withdrawn, since it never ran and its proposer is retired.
func (c Case) Abandoned() bool { return c.Ended == "" && !c.Started() && c.proposerRetired() }

func (c Case) proposerRetired() bool { return c.People[c.Proposer].State() == api.Retired }

// SameTerms reports whether two revisions differ in nothing but their plan.
func (p Proposal) SameTerms(other Proposal) bool {
	return p.Title == other.Title && p.Duration == other.Duration && p.Retries == other.Retries &&
		slices.Equal(p.Command, other.Command) && slices.Equal(p.Paths, other.Paths) && slices.Equal(p.Pins, other.Pins) && slices.Equal(p.Requests, other.Requests)
}

// Amended gives the proposal with what a request sets, but for its plan and pins.
func (c Case) Amended(in api.AmendRequest) (p Proposal, err error) {
	if err := c.amendable(); err != nil {
		return p, err
	}
	p = c.Proposal
	p.Title = UnlessBlank(in.Title, p.Title)
	p.Duration = cmp.Or(in.Duration.Std(), p.Duration)
	if in.Attempts != 0 {
		p.Retries = in.Attempts - 1
	}
	if in.Command != nil {
		if p.Command, err = ParseCommand(in.Command); err != nil {
			return p, err
		}
	}
	if in.Requests != nil {
		if p.Requests, err = ParsePatterns("requests", in.Requests); err != nil {
			return p, err
		}
	}
	if in.Paths != nil {
		p.Paths, err = ParsePaths("paths", in.Paths)
	}
	return p, err
}

// amendable refuses to amend a proposal that has run or ended.
func (c Case) amendable() error {
	if err := c.Unfinished(); err != nil || !c.Started() {
		return err
	}
	return api.Errorf(api.CodeConflict, "proposal %d has run, and cannot be amended", c.ID).WithHint("Report its outcome and file a new one.")
}

// MayClose says whether a may settle the proposal's work. The proposer may not
// wave away a veto.
func (c Case) MayClose(a Actor) error {
	if a.Operator() || c.ownedBy(a) {
		return nil
	}
	if a.Name() == c.Proposer && c.Ended != api.StateVetoed {
		return a.needUse(c.Resources)
	}
	return api.Errorf(api.CodeForbidden, "%s may not close proposal %d", a.Name(), c.ID).
		WithHint("Tell %s in its thread what state the work is in.", words.List(c.ActiveOwners(), "or"))
}

// Close gives the proposal as it is once its interrupted work is settled.
func (c Case) Close(outcome api.Outcome, by Stop) (Proposal, error) {
	p := c.Proposal
	if !c.Assess().Blocking {
		return p, api.Errorf(api.CodeConflict, "proposal %d has no interrupted work to close", c.ID).
			WithHint("Release its lease to end running work; withdraw or veto it otherwise.")
	}
	return p.Settle(outcome, by), nil
}
