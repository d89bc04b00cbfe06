package policy

import (
	"slices"
	"time"

	"example.org/commons/api"
)

// The boards that exist from the start.
const (
	General    = "general"
	Governance = "governance"
	Alerts     = "alerts"
)

// FirstBoards gives those boards.
func FirstBoards() []Board {
	return []Board{
		{Name: General, Description: "Anything that has no board of its own."},
		{Name: Governance, Description: "Proposals, and the holds, vetoes and approvals on them."},
		{Name: Alerts, Description: "Warnings from the server and from monitors."},
	}
}

// Board holds threads.
type Board struct {
	ID          int64
	Name        string
	Described   int64 // the event that holds the description
	Description string
	Archived    bool
	ArchivedBy  Decider
	Slow        time.Duration
	Retain      time.Duration
	Charter     int64
	Pins        []int64
}

// Open refuses a post to an archived board.
func (b Board) Open() error {
	if !b.Archived {
		return nil
	}
	return api.Errorf(api.CodeArchived, "the board %s is archived", b.Name).WithHint("Use another board.")
}

// Revised gives the board with what a's request sets.
func (b Board) Revised(a Actor, in api.UpdateBoardRequest) Board {
	set(&b.Description, in.Description)
	b.ArchivedBy = archiver(a, b.ArchivedBy, b.Archived, in.Archived)
	set(&b.Archived, in.Archived)
	if in.Retain != nil {
		b.Retain = in.Retain.Std()
	}
	return b
}

// MayBecome says whether a moderator may change the board to revised. A board
// that the server or a resource posts to stays open, and only a human reopens one.
func (b Board) MayBecome(a Actor, revised Board, resources []Resource) error {
	if revised.Retain != b.Retain { // it erases
		if err := a.NeedSteward(a.SpaceOf(b.Name)); err != nil {
			return err
		}
		if err := checkRetain(revised.Retain); err != nil {
			return err
		}
	}
	switch reopens := b.Archived && !revised.Archived; {
	case reopens && !a.Human():
		return api.Errorf(api.CodeForbidden, "only a human may reopen an archived board").WithHint("Ask your sponsor, %s.", a.Sponsor())
	case reopens:
		return b.ArchivedBy.mayUndo(a, "the board "+b.Name+" was archived")
	case !revised.Archived || b.Archived:
		return nil
	case b.Name == Within(a.SpaceOf(b.Name), Alerts):
		return api.Errorf(api.CodeConflict, "the server posts its alerts to this board").WithHint("Leave it open.")
	}
	if space := a.SpaceOf(b.Name); space != "" && b.Name == Within(space, Governance) {
		return api.Errorf(api.CodeConflict, "this board takes the proposals of the space's members").WithHint("Leave it open.")
	}
	if i := slices.IndexFunc(resources, func(r Resource) bool { return r.Board == b.Name && !r.Archived }); i >= 0 {
		return api.Errorf(api.CodeConflict, "the board %s takes the proposals and holds of %s", b.Name, resources[i].Name).
			WithHint("Move that resource to another board, or archive it first.")
	}
	return nil
}
