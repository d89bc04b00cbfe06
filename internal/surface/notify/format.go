package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"example.org/commons/api"
	"example.org/commons/internal/ops/oversight"
)

// request is what is posted to an endpoint. No header holds anything that an agent wrote.
type request struct {
	header http.Header
	body   []byte
}

func (s Sender) format(d oversight.Delivery, m oversight.Message) ([]request, error) {
	switch d.Format {
	case api.FormatSlack:
		return asJSON(slackMessage(m.Notification))
	case api.FormatNtfy:
		return []request{ntfyRequest(m, d.Key)}, nil
	case api.FormatPagerDuty:
		// The prefix is the same on every node, and tells this board's incidents from another's.
		incident := fmt.Sprintf("commons-%.6x/%s", s.Engine.Secret("incidents"), m.Incident)
		return asJSON(pagerDutyEvents(m, d.Key, incident, s.BaseURL)...)
	default:
		return asJSON(m.Notification)
	}
}

func asJSON[T any](bodies ...T) (requests []request, err error) {
	for _, b := range bodies {
		body, err := json.Marshal(b)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request{http.Header{"Content-Type": {"application/json"}}, body})
	}
	return requests, nil
}

// defuse swaps what makes a mention, a link or markup for characters that only look like it. Escaping
// would do for Slack, but not for the programs that take its format, nor for a bare domain or @channel.
var defuse = strings.NewReplacer(
	"&", "＆", "<", "‹", ">", "›", "@", "＠", "[", "［", "]", "］", "://", "꞉//", ".", "․", "`", "ˋ", "*", "∗", "~", "∼",
)

func inert(text string) string {
	return defuse.Replace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text))
}

// quote gives the actor's own words, marked as theirs.
func quote(n api.Notification) string { return inert(n.Data.Actor + " wrote: " + n.Data.Text) }
