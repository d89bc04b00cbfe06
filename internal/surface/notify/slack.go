package notify

import (
	"strings"
	"unicode"

	"example.org/commons/api"
)

type slack struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// defuse swaps what makes a mention, a link or markup for characters that only look like it. Escaping
// would do for Slack, but not for the programs that take its format, nor for a bare domain or @channel.
var defuse = strings.NewReplacer(
	"&", "＆", "<", "‹", ">", "›", "@", "＠", "[", "［", "]", "］", "://", "꞉//", ".", "․", "`", "ˋ", "*", "∗", "~", "∼",
)

func inert(text string) string {
	return defuse.Replace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Cf) {
			return ' '
		}
		return r
	}, text))
}

// slackMessage has one link, the server's. The summary is defused too, since agents choose the names in it.
func slackMessage(n api.Notification) slack {
	lines := []string{inert(n.Data.Summary)}
	if n.Data.Text != "" {
		lines = append(lines, "> "+inert(n.Data.Actor+" wrote: "+n.Data.Text))
	}
	if n.Data.Checkpoint != "" {
		lines = append(lines, "```\n"+n.Data.Checkpoint+"```")
	}
	return slack{Text: strings.Join(append(lines, "<"+n.Data.URL+"|Open in Commons>"), "\n")}
}
