package policy

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
)

// The boards that exist from the start.
const (
	General    = "general"
	Governance = "governance"
	Alerts     = "alerts"
)

// Board holds threads.
type Board struct {
	ID          int64
	Name        string
	Described   int64 // the event that holds the description
	Description string
	Archived    bool
	ArchivedBy  Decider
	Slow        time.Duration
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

// MayBecome says whether a moderator may change the board to next. A board
// that the server or a resource posts to stays open, and only a human reopens one.
func (b Board) MayBecome(a Actor, next Board, resources []Resource) error {
	switch {
	case b.Archived && !next.Archived && !a.Human():
		return api.Errorf(api.CodeForbidden, "only a human may reopen an archived board").WithHint("Ask your sponsor, %s.", a.Sponsor())
	case !next.Archived:
		return nil
	case b.Name == Alerts:
		return api.Errorf(api.CodeConflict, "the server posts its alerts to this board").WithHint("Leave it open.")
	}
	if i := slices.IndexFunc(resources, func(r Resource) bool { return r.Board == b.Name && !r.Archived }); i >= 0 {
		return api.Errorf(api.CodeConflict, "the board %s takes the proposals and holds of %s", b.Name, resources[i].Name).
			WithHint("Move that resource to another board, or archive it first.")
	}
	return nil
}

// Thread is what decides who may read and reply to a post.
type Thread struct {
	ID        int64
	Board     string // "" for a direct thread
	Kind      api.PostKind
	Members   []string // of a direct thread; or the author of a proposal or hold
	Resources []string // of a proposal, hold or alert
}

// Direct reports whether the thread is on no board.
func (t Thread) Direct() bool { return t.Board == "" }

// party reports whether the thread is a's own: whatever its scopes, a reads and replies there.
func (t Thread) party(a Actor, resources []Resource) bool {
	return slices.Contains(t.Members, a.Name()) ||
		slices.ContainsFunc(resources, func(r Resource) bool { return slices.Contains(r.Owners, a.Name()) })
}

// Readable reports whether a may read the thread, whose resources are given.
func (t Thread) Readable(a Actor, resources []Resource) bool {
	if t.Direct() {
		return t.party(a, nil) || a.Operator()
	}
	// An alert about a resource would tell the board's readers that it exists.
	unseen := t.Kind == api.PostAlert && slices.ContainsFunc(resources, func(r Resource) bool { return !r.Visible(a) })
	return a.Can(Read, t.Board) && !unseen || t.party(a, resources)
}

// MayReply says whether a may reply in a thread that it can read.
func (t Thread) MayReply(a Actor, resources []Resource) error {
	if t.party(a, resources) || a.Operator() {
		return nil
	}
	return a.Need(Post, t.Board)
}

// MaxMentions is how many principals one post can notify by name.
const MaxMentions = 50

var (
	codeSpan = regexp.MustCompile("(?s)```.*?(?:```|$)|`[^`\n]*`")
	mention  = regexp.MustCompile(`(?:^|[^\pL\pN_@/.+-])@([a-zA-Z0-9][a-zA-Z0-9._-]*)(/?)`)
)

// Mentions gives the names that follow an @ in body, each once. Code, e-mail
// addresses and package names such as @scope/pkg mention nobody.
func Mentions(body string) []string {
	if !strings.Contains(body, "@") {
		return nil
	}
	var names []string
	for _, m := range mention.FindAllStringSubmatch(codeSpan.ReplaceAllString(body, " "), 20*MaxMentions) {
		name := strings.ToLower(m[1])
		if m[2] == "" && validName(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Unpunctuated gives a mention without the punctuation that may have ended its sentence.
func Unpunctuated(name string) string { return strings.TrimRight(name, "._-") }
