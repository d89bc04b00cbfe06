package policy

import (
	"slices"

	"example.org/commons/api"
)

const maxPins = 20

// Talk reports whether a post of this kind is its author's own words, and no verdict or notice.
func Talk(kind api.PostKind) bool {
	return kind == api.PostMessage || kind == api.PostQuestion || kind == api.PostFinding || kind == api.PostAnnouncement
}

// MayPostKind says whether a may post this kind in a thread, which has no id if the post starts it.
func MayPostKind(a Actor, kind api.PostKind, t Thread) error {
	switch {
	case !Talk(kind):
		return api.Invalid("kind", "must be message, question, finding or announcement")
	case kind == api.PostQuestion && t.ID != 0:
		return api.Invalid("kind", "may be question only in a post that starts a thread")
	case kind == api.PostAnnouncement && t.Direct():
		return api.Invalid("kind", "may be announcement only on a board")
	case kind == api.PostAnnouncement:
		return a.Need(Moderate, t.Board) // it wakes every reader
	}
	return nil
}

// Authored is who wrote a post, and of what kind it is. An imported post has no author.
type Authored struct {
	ID     int64
	Kind   api.PostKind
	Author Lineage
}

func (p Authored) by(a Actor) bool { return p.Author != nil && p.Author.Name() == a.Name() }

// MayEdit says whether a may edit the post. What was decided on stays as it was said.
func (p Authored) MayEdit(a Actor) error {
	if p.by(a) && Talk(p.Kind) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only its author may edit a post, and nobody may edit a proposal or a verdict").
		WithHint("Reply with the correction, or amend the proposal.")
}

// MaySeeReceipts says whether a may learn who has acknowledged the post.
func (p Authored) MaySeeReceipts(a Actor) error {
	if p.by(a) || a.Operator() {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only its author may see who has acknowledged post %d", p.ID).WithHint("Ask its author.")
}

// MayAccept says whether a may accept answer to the first post of t, p.
func (p Authored) MayAccept(a Actor, t Thread, answer Authored) error {
	if !p.by(a) && !a.Operator() && (t.Direct() || !a.Can(Moderate, t.Board)) {
		return api.Errorf(api.CodeForbidden, "only whoever asked, or a moderator, may accept an answer").WithHint("Reply in the thread instead.")
	}
	if p.Kind != api.PostQuestion || answer.ID == p.ID || !Talk(answer.Kind) {
		return api.Errorf(api.CodeConflict, "post %d is not a reply to a question", answer.ID).WithHint("Give the id of the reply that answers it.")
	}
	return nil
}

// MayReproduce says whether a may mark the post reproduced or not. A family cannot vouch for itself.
func (p Authored) MayReproduce(a Actor) error {
	if p.Kind != api.PostFinding {
		return api.Errorf(api.CodeConflict, "post %d is not a finding", p.ID).WithHint("Reply to it instead.")
	}
	if p.Author.Self().Family == a.Self().Family {
		return api.Errorf(api.CodeForbidden, "finding %d is from your own family", p.ID).WithHint("Ask another family to try it, or edit it.")
	}
	return nil
}

// Pin gives the board with a post pinned, perhaps as its charter.
func (b Board) Pin(post int64, charter bool) (Board, error) {
	b = b.Unpin(post)
	if charter {
		b.Charter = post
		return b, nil
	}
	if b.Pins = append(b.Pins, post); len(b.Pins) > maxPins {
		return b, api.Errorf(api.CodeConflict, "the board %s has its %d pins", b.Name, maxPins).WithHint("Unpin one first.")
	}
	return b, nil
}

// Unpin gives the board without a post among its pins, or as its charter.
func (b Board) Unpin(post int64) Board {
	b.Pins = slices.DeleteFunc(slices.Clone(b.Pins), func(id int64) bool { return id == post })
	if b.Charter == post {
		b.Charter = 0
	}
	return b
}

// BoardFollow is a principal's following or muting of a board, since an event.
type BoardFollow struct {
	Board string
	Muted bool
	Since int64
}

// BoardFollows is a principal's attention to boards.
type BoardFollows []BoardFollow

// To gives the attention to one board.
func (fs BoardFollows) To(board string) api.Attention {
	switch i := slices.IndexFunc(fs, func(f BoardFollow) bool { return f.Board == board }); {
	case i < 0:
		return api.Normal
	case fs[i].Muted:
		return api.Muted
	default:
		return api.Following
	}
}

// Hears reports whether an item reaches a follower of its thread, who may have muted that. Muting never keeps a verdict away.
func (fs BoardFollows) Hears(why api.ItemKind, t Thread, muted bool) bool {
	return why == api.ItemVerdict || !muted && fs.To(t.Board) != api.Muted
}

// Broadcast is an inbox item that is stored once for many readers.
type Broadcast struct {
	Post   int64
	Kind   api.ItemKind
	Author string
	Thread Thread
}

// Reaches reports whether a broadcast is for a principal that can read its
// thread. Nobody is told of what came before them, and an alert cannot be muted.
func (b Broadcast) Reaches(p Principal, follows BoardFollows) bool {
	if b.Author == p.Name || b.Post < p.ID {
		return false
	}
	if b.Kind == api.ItemThread {
		return slices.ContainsFunc(follows, func(f BoardFollow) bool { return f.Board == b.Thread.Board && !f.Muted && f.Since < b.Post })
	}
	return b.Kind == api.ItemAlert || follows.To(b.Thread.Board) != api.Muted
}

// ReasonToFollowers says as what a post of this kind reaches those who follow its thread.
func ReasonToFollowers(kind api.PostKind, t Thread) api.ItemKind {
	switch {
	case kind == api.PostAlert:
		return api.ItemAlert
	case t.Kind == api.PostAsk && !Talk(kind):
		return api.ItemAsk
	case !Talk(kind) && len(t.Resources) > 0:
		return api.ItemVerdict
	case t.Direct():
		return api.ItemDirect
	default:
		return api.ItemReply
	}
}
