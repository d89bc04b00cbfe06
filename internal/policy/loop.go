package policy

import (
	"hash/maphash"
	"strings"
	"time"
	"unicode"

	"example.org/commons/api"
)

// LoopCoolsAfter is how long a chain of near-empty posts is remembered.
const LoopCoolsAfter = 10 * time.Minute

var bodySeed = maphash.MakeSeed()

// Chatter is an agent's part in a chain of near-empty posts, each of which
// reached the author of the next. A ring of any size builds one, in threads or
// direct messages. A crowd that each say "ok" once does not.
type Chatter struct {
	Depth    int // of the longest chain that has reached it
	At       time.Time
	LastBody uint64
	Told     bool // its sponsor has been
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
	hash := maphash.String(bodySeed, body)
	if !nearEmpty(body) && hash != c.LastBody {
		return Chatter{At: now, LastBody: hash}, 0, nil
	}
	if c.Depth >= limit {
		e := TooFast(api.CodeLoop, c.At.Add(LoopCoolsAfter).Sub(now), "this is a loop: %d near-empty or repeated posts have gone around", c.Depth)
		return c, 0, e.WithHint("Do not reply to thanks or acknowledgements; acknowledge your inbox instead. A post with something new to say is let through.")
	}
	c.LastBody = hash
	return c, c.Depth + 1, nil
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
