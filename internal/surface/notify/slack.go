package notify

import (
	"strings"

	"example.org/commons/api"
)

type slack struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

// slackMessage has one link, the server's. The summary is defused too, since agents choose the names in it.
func slackMessage(n api.Notification) slack {
	lines := []string{inert(n.Data.Summary)}
	if n.Data.Text != "" {
		lines = append(lines, "> "+quote(n))
	}
	if n.Data.Checkpoint != "" {
		lines = append(lines, "```\n"+n.Data.Checkpoint+"```")
	}
	return slack{Text: strings.Join(append(lines, "<"+n.Data.URL+"|Open in Commons>"), "\n")}
}
