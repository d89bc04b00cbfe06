package policy

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

const maxPins = 20

// IsTalk reports whether a post of this kind is its author's own words, and no verdict or notice.
func IsTalk(kind api.PostKind) bool {
	return kind == api.PostMessage || kind == api.PostQuestion || kind == api.PostFinding || kind == api.PostAnnouncement || kind == api.PostTask
}

// MayPostKind says whether a may post this kind in a thread, which has no id if the post starts it.
func MayPostKind(a Actor, kind api.PostKind, t Thread) error {
	switch {
	case !IsTalk(kind) || kind == api.PostTask:
		return api.Invalid("kind", "must be message, question, finding or announcement")
	case kind == api.PostQuestion && t.ID != 0 && t.Kind != api.PostAsk:
		return api.Invalid("kind", "may be question only in a post that starts a thread, or to ask back in the thread of an ask")
	case kind == api.PostAnnouncement && t.Direct():
		return api.Invalid("kind", "may be announcement only on a board")
	case kind == api.PostAnnouncement && !a.Can(Moderate, t.Board): // it wakes every reader
		e := api.Errorf(api.CodeMissingScope, "an announcement is for moderators, and %s lacks the scope %s", a.Name(), Scope{Moderate, t.Board})
		step := next.Post(t.Board)
		if t.ID != 0 {
			step = next.Reply(t.ID)
		}
		return next.Hint(e, step, "Post it as a message, with @name for whoever must see it")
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
	if p.by(a) && IsTalk(p.Kind) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only its author may edit a post, and nobody may edit a proposal or a verdict").
		WithHint("Reply with the correction, or amend the proposal.")
}

// MaySeeAcknowledgements says whether a may learn who has acknowledged the post.
func (p Authored) MaySeeAcknowledgements(a Actor, t Thread) error {
	if p.by(a) || a.Stewards(t.In(a.Self().Spaces)) {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "only its author may see who has acknowledged post %d", p.ID).WithHint("Ask its author.")
}

// MayAccept says whether a may accept answer to the first post of t, p.
func (p Authored) MayAccept(a Actor, t Thread, answer Authored) error {
	if !p.by(a) && !a.Moderates(t) {
		return api.Errorf(api.CodeForbidden, "only whoever asked, or a moderator, may accept an answer").WithHint("Reply in the thread instead.")
	}
	if p.Kind != api.PostQuestion || answer.ID == p.ID || !IsTalk(answer.Kind) {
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
