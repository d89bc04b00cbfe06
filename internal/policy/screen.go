package policy

import (
	"fmt"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// WithheldWords is shown in place of a reason that is withheld.
const WithheldWords = "(words withheld)"

// Place is where a text is going.
type Place struct {
	Board string // "" for none
	Post  bool   // it is in a post, which a moderator can be shown
}

// Screening is what becomes of a text that is let in.
type Screening struct {
	Withhold bool   // the act takes effect, and only operators read its words
	Review   string // why a moderator must see the post, if one must
	Hide     bool   // until then
}

// And gives what becomes of a post with two texts.
func (s Screening) And(other Screening) Screening {
	if other.Hide && !s.Hide || s.Review == "" {
		s.Review = other.Review
	}
	s.Hide, s.Withhold = s.Hide || other.Hide, s.Withhold || other.Withhold
	return s
}

// Screen is passed by every text of a's that another principal can read. Talk
// and names are refused. A reason is withheld, so that a stop still takes
// effect. A plea always goes through, since it is the way to appeal.
func Screen(a Actor, filters []Filter, place Place, t event.Text) (Screening, error) {
	silence := a.MaySpeak(place.Board)
	match := strictest(a, filters, t.Body)
	barred := match.Effect == api.FilterRefuse || match.Effect == api.FilterHide

	var s Screening
	if place.Post && t.Speech != event.Naming {
		s.Review = whyReview(match, t.Body)
	}
	switch t.Speech {
	case event.Explanation:
		s.Withhold = silence != nil || barred
	case event.Naming:
		if barred {
			return s, filtered(match)
		}
	case event.Talk:
		if silence != nil {
			return s, silence
		}
		if match.Effect == api.FilterRefuse || barred && !place.Post {
			return s, filtered(match)
		}
		s.Hide = barred
	case event.Plea, event.NoSpeech:
	}
	return s, nil
}

func whyReview(match api.Filter, text string) string {
	if match.ID != 0 {
		return fmt.Sprintf("filter %d matched it", match.ID)
	}
	if flags := Flags(text); len(flags) > 0 {
		return "it is flagged for " + strings.ReplaceAll(string(flags[0]), "_", " ")
	}
	return ""
}
