package policy

import (
	"slices"

	"example.org/commons/api"
)

// Thread is what decides who may read and reply to a post.
type Thread struct {
	ID        int64
	Board     string // "" for a direct thread
	Space     string // of a direct thread; a board's name says which it is in
	Kind      api.PostKind
	Members   []string // of a direct thread; or the author of a proposal or hold
	Resources []string // of a proposal, hold or alert
}

// Direct reports whether the thread is on no board.
func (t Thread) Direct() bool { return t.Board == "" }

// In gives the space that the thread is in, or "".
func (t Thread) In(spaces SpaceNames) string {
	if !t.Direct() {
		return spaces.Of(t.Board)
	}
	for _, name := range t.Members {
		if t.Space == "" {
			t.Space = spaces.Of(name)
		}
	}
	return t.Space
}

// party reports whether the thread is a's own: whatever its grants, a reads and replies there.
// On a board, a narrowed token must have a scope for one of the thread's resources.
func (t Thread) party(a Actor, resources []Resource) bool {
	own := slices.Contains(t.Members, a.Name()) ||
		slices.ContainsFunc(resources, func(r Resource) bool { return slices.Contains(r.Owners, a.Name()) })
	return own && (t.Direct() || a.Token.Scopes == nil || slices.ContainsFunc(t.Resources, a.Token.concerns))
}

// Readable reports whether a may read the thread, whose resources are given.
func (t Thread) Readable(a Actor, resources []Resource) bool {
	if a.Viewing != "" && a.overlooks(t.In(a.Self().Spaces)) {
		return false
	}
	if t.Direct() {
		return t.party(a, nil) || a.Stewards(t.Space)
	}
	// An alert about a resource would tell the board's readers that it exists.
	unseen := t.Kind == api.PostAlert && slices.ContainsFunc(resources, func(r Resource) bool { return !r.Visible(a) })
	// What the server says to all, such as a freeze, reaches every space.
	forAll := t.Kind == api.PostAlert && t.Board == Alerts && a.Can(Read, Within(a.Space(), Alerts))
	return (forAll || a.Can(Read, t.Board)) && !unseen || t.party(a, resources)
}

// MayRead is Readable as a refusal. Only a party to the thread learns that it exists. what and id name it in a 404.
func (t Thread) MayRead(a Actor, resources []Resource, what string, id int64) error {
	switch {
	case t.Readable(a, resources):
		return nil
	case a.Viewing == "" && t.party(a.Whole(), resources):
		return a.narrowedFrom(Scope{Read, t.Board})
	}
	return NotFound(what, id)
}

// MayReply says whether a may reply in a thread that it can read.
func (t Thread) MayReply(a Actor, resources []Resource) error {
	// The members of several spaces may read the thread of a hold on what they share. It must not become their board.
	onlyReads := !t.Direct() && a.Space() != "" && !Owns(a.Space(), t.Board) && !slices.ContainsFunc(resources, func(r Resource) bool { return r.OwnedBy(a) })
	if t.party(a, resources) && !onlyReads || t.Direct() && a.Stewards(t.Space) {
		return nil
	}
	return a.Need(Post, t.Board)
}
