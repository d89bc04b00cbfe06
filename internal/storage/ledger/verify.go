package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// ActionErase is the action of the event that records an erasure. Its details
// list, under "erased", the ids of the events whose texts were erased.
const ActionErase = "text.erase"

// Report sums up a log that verified.
type Report struct {
	Origin string `json:"origin"`
	Size   int64  `json:"size"` // events
	Root   []byte `json:"root"`
	Texts  int64  `json:"texts"`  // checked against their leaves
	Erased int64  `json:"erased"` // texts of which only the digest is left
	// SavedSize is the size of the saved checkpoint that the log extends, if one was given.
	SavedSize int64 `json:"saved_size,omitempty"`
	// Checkpoint is the signed note that was verified, to save for next time.
	Checkpoint string `json:"checkpoint"`
}

// Verifier rebuilds the tree from a stream of events and compares it with
// signed checkpoints. It keeps no event.
type Verifier struct {
	saved       *Checkpoint
	tree        Tree
	lastID      int64
	unexplained map[int64]bool // events with erased texts whose erasure is yet to come
	report      Report
}

// NewVerifier prepares to check a log against its present checkpoint and,
// unless saved is nil, against one that was saved earlier.
func NewVerifier(verifierKey, checkpoint string, saved []byte) (*Verifier, error) {
	head, err := OpenCheckpoint(checkpoint, verifierKey)
	if err != nil {
		return nil, fmt.Errorf("the log's checkpoint: %w", err)
	}
	v := &Verifier{
		unexplained: map[int64]bool{},
		report:      Report{Origin: head.Origin, Size: head.Size, Root: head.Root, Checkpoint: checkpoint},
	}
	if saved == nil {
		return v, nil
	}
	earlier, err := OpenCheckpoint(string(saved), verifierKey)
	if err != nil {
		return nil, fmt.Errorf("the saved checkpoint: %w", err)
	}
	v.saved, v.report.SavedSize = &earlier, earlier.Size
	if earlier.Size > head.Size {
		return nil, v.diverged(fmt.Sprintf("it has %d events, and had %d", head.Size, earlier.Size))
	}
	return v, nil
}

// Size is the number of events to add.
func (v *Verifier) Size() int64 { return v.report.Size }

// Add takes the next event. With stored, which is what Tree.Append returned
// when the event was written, it can name an event that was changed. With nil,
// a change shows only in Finish.
func (v *Verifier) Add(e Event, stored []byte) error {
	switch {
	case v.tree.Size == v.report.Size:
		return fmt.Errorf("event %d is beyond the %d that the checkpoint signs", e.ID, v.report.Size)
	case e.Index != v.tree.Size:
		return fmt.Errorf("event %d has index %d where %d is due: an event was deleted or moved", e.ID, e.Index, v.tree.Size)
	case e.ID <= v.lastID:
		return fmt.Errorf("event %d comes after event %d: events were reordered", e.ID, v.lastID)
	}
	v.lastID = e.ID
	if hashes := v.tree.Append(e.Leaf()); stored != nil && !bytes.Equal(hashes, stored) {
		return fmt.Errorf("event %d does not match its hash: it or one of its texts was changed", e.ID)
	}
	if v.saved != nil && v.saved.Size == v.tree.Size && !bytes.Equal(v.saved.Root, v.tree.Root()) {
		return v.diverged(fmt.Sprintf("its first %d events have changed", v.saved.Size))
	}
	return v.accountForTexts(e)
}

func (v *Verifier) accountForTexts(e Event) error {
	if e.Action == ActionErase {
		var details struct {
			Erased []int64 `json:"erased"`
		}
		if err := json.Unmarshal(e.Details, &details); err != nil {
			return fmt.Errorf("event %d does not say what it erased: %w", e.ID, err)
		}
		for _, id := range details.Erased {
			delete(v.unexplained, id)
		}
	}
	for _, t := range e.Texts {
		switch {
		case !t.Erased():
			v.report.Texts++
		case t.Body != "":
			return fmt.Errorf("event %d has words in a text that is marked as erased", e.ID)
		default:
			v.report.Erased++
			v.unexplained[e.ID] = true
		}
	}
	return nil
}

// Finish checks the rebuilt tree against the checkpoint.
func (v *Verifier) Finish() (Report, error) {
	switch {
	case v.tree.Size < v.report.Size:
		return Report{}, fmt.Errorf("the log was truncated: it has %d events, and its checkpoint signs %d", v.tree.Size, v.report.Size)
	case !bytes.Equal(v.tree.Root(), v.report.Root):
		return Report{}, errors.New("the log does not match its checkpoint: an event or one of its texts was changed")
	case len(v.unexplained) > 0:
		first := slices.Min(slices.Collect(maps.Keys(v.unexplained)))
		return Report{}, fmt.Errorf("a text of event %d is gone, and no later event records its erasure", first)
	}
	return v.report, nil
}

func (v *Verifier) diverged(how string) error {
	if v.saved.Origin != v.report.Origin {
		how += fmt.Sprintf(". The log was restored since, or that checkpoint is of another log with the same key: its origin was %s and is %s", v.saved.Origin, v.report.Origin)
	}
	return errors.New("the log does not extend the saved checkpoint: " + how)
}
