package policy

import (
	"slices"

	"example.org/commons/api"
)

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
	// Crowd says that it is for the followers of its thread, and Muted that this reader has muted that.
	Crowd, Muted bool
}

// Reaches reports whether a broadcast is for a principal that can read its
// thread. Nobody is told of what came before them, and an alert cannot be muted.
func (b Broadcast) Reaches(p Principal, follows BoardFollows) bool {
	if b.Author == p.Name || b.Post < p.ID {
		return false
	}
	if b.Crowd {
		return follows.Hears(b.Kind, b.Thread, b.Muted)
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
	case t.Kind == api.PostAsk && !IsTalk(kind):
		return api.ItemAsk
	case !IsTalk(kind) && len(t.Resources) > 0:
		return api.ItemVerdict
	case t.Direct():
		return api.ItemDirect
	default:
		return api.ItemReply
	}
}

// MostFollowers is how many a thread's posts are delivered to one by one. With more, the thread is crowded, and each is stored once.
const MostFollowers = 64

// Everyone is the audience of a broadcast to all who can read its thread. Any other is a board's or a thread's followers.
const Everyone = ""

// Audiences gives the broadcasts that could reach a principal.
func (fs BoardFollows) Audiences() []string {
	out := []string{Everyone}
	for _, f := range fs {
		if !f.Muted {
			out = append(out, f.Board)
		}
	}
	return out
}

// Recipient is whom a post reaches, and as what.
type Recipient struct {
	Name string
	Why  api.ItemKind
}

// Recipients gives each of names the same reason.
func Recipients(why api.ItemKind, names ...string) []Recipient {
	out := make([]Recipient, len(names))
	for i, name := range names {
		out[i] = Recipient{name, why}
	}
	return out
}

// Hearers gives each reader of a post one item, for the first reason that
// applies: it was addressed, it was mentioned, or it follows. The author gets none.
func Hearers(author string, addressed []Recipient, mentioned []string, following []Recipient) (out []Recipient) {
	reached := map[string]bool{author: true}
	for _, r := range slices.Concat(addressed, Recipients(api.ItemMention, mentioned...), following) {
		if !reached[r.Name] {
			reached[r.Name] = true
			out = append(out, r)
		}
	}
	return out
}

// NewFollowers gives who follows a thread from a post on: its author and those
// that it addresses. known are those who follow it already, or have muted it.
func NewFollowers(author string, addressed []Recipient, known []string) (out []string) {
	seen := map[string]bool{SystemName: true}
	for _, name := range known {
		seen[name] = true
	}
	for _, r := range append([]Recipient{{Name: author}}, addressed...) {
		if !seen[r.Name] {
			seen[r.Name] = true
			out = append(out, r.Name)
		}
	}
	return out
}
