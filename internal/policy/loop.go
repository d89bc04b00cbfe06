package policy

import (
	"hash/maphash"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.org/commons/api"
)

// LoopCoolsAfter is how long a chain of near-empty posts is remembered.
const LoopCoolsAfter = 10 * time.Minute

// A near-repeat has no word that its author's latest posts lacked, and at most one new figure. A report of
// progress can look the same, so near-repeats count only after a few, and only while they come as fast as replies do.
const (
	postsRemembered = 8
	freeNearRepeats = 5
	nearRepeatGap   = 90 * time.Second
)

var bodySeed = maphash.MakeSeed()

// Chatter is an agent's part in a chain of near-empty or repeated posts, each of which
// reached the author of the next. A ring of any size builds one, in threads or
// direct messages. A crowd that each say "ok" once does not.
type Chatter struct {
	Depth    int // of the longest chain that has reached it
	At       time.Time
	LastBody uint64
	Told     bool // its sponsor has been

	said        []gist // its latest posts, oldest first; never changed in place
	saidAt      time.Time
	progress    string // that its last post stated
	nearRepeats int    // in a row
}

func (c Chatter) cooled(now time.Time) Chatter {
	if now.Sub(c.At) >= LoopCoolsAfter {
		return Chatter{At: now}
	}
	return c
}

func nearEmpty(body string) bool {
	const fewLetters = 64
	letters := 0
	for word := range strings.FieldsSeq(body) {
		for _, r := range word {
			if r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
				letters += 2 // each says about as much as three letters
			}
			if word[0] != '@' && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
				letters++
			}
			if letters > fewLetters {
				return false
			}
		}
	}
	return true
}

// Post gives the author's chatter once it has posted body, and the depth that the
// post carries to its readers: 0 if it says something new. It refuses a chain at the limit.
func (c Chatter) Post(body string, limit int, now time.Time) (after Chatter, depth int, err error) {
	c = c.cooled(now)
	after = c.remember(body, now)
	advances := after.progress != "" && after.progress != c.progress
	if advances {
		after.nearRepeats = 0
	}
	if after.LastBody != c.LastBody && after.nearRepeats <= freeNearRepeats && (advances || !nearEmpty(body)) {
		after.Depth, after.At, after.Told = 0, now, false
		return after, 0, nil
	}
	if c.Depth >= limit {
		e := TooFast(api.CodeLoop, c.At.Add(LoopCoolsAfter).Sub(now), "this is a loop: %d near-empty or repeated posts have gone around", c.Depth)
		return c, 0, e.WithHint("Do not reply to thanks or acknowledgements; acknowledge your inbox instead. A post with something new to say is let through.")
	}
	return after, c.Depth + 1, nil
}

func (c Chatter) remember(body string, now time.Time) Chatter {
	earlier, quick := c.said, now.Sub(c.saidAt) < nearRepeatGap
	c.LastBody, c.saidAt = maphash.String(bodySeed, body), now
	if len(body) > longestGist {
		c.progress, c.nearRepeats = "", 0
		return c
	}
	g := gistOf(body)
	c.said = append(slices.Clone(earlier[max(0, len(earlier)-postsRemembered+1):]), g)
	c.nearRepeats++
	hasNewWord := g.hasNewWord(earlier)
	if hasNewWord || !quick || g.newFigures(earlier) > 1 {
		c.nearRepeats = 0
	}
	if c.progress = ""; !hasNewWord || nearEmpty(body) { // else the post is news anyway, and is spared the search
		c.progress = progressIn(body)
	}
	return c
}

// Reached gives a reader's chatter once a near-empty post of some depth has reached it.
func (c Chatter) Reached(depth int, now time.Time) Chatter {
	if c = c.cooled(now); depth > c.Depth {
		c.Depth, c.At = depth, now
	}
	return c
}

// CanLoop reports whether the brake looks at a post of a's. A file always says something.
func (a Actor) CanLoop(hasFiles bool) bool { return a.Self().Kind == api.Agent && !hasFiles }
