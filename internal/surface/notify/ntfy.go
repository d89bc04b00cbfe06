package notify

import (
	"net/http"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/text/words"
)

var ntfyPriority = map[api.Severity]string{api.SeverityInfo: "default", api.SeverityWarning: "high", api.SeverityCritical: "urgent"}

// ntfyRequest publishes to a topic's URL. ntfy takes its orders from headers, so all words go in the body.
// A tap opens the console, and there is no action button, which would act for whoever can read the topic.
func ntfyRequest(m oversight.Message, token string) request {
	n := m.Notification
	lines := []string{inert(words.Excerpt(n.Data.Summary, 500))} // above 4,096 bytes, ntfy makes a message an attachment
	if n.Data.Text != "" {
		lines = append(lines, quote(n))
	}
	if n.Data.Checkpoint != "" {
		lines = append(lines, n.Data.Checkpoint)
	}
	header := http.Header{
		"Content-Type": {"text/plain; charset=utf-8"},
		"X-Title":      {"Commons"},
		"X-Priority":   {ntfyPriority[n.Data.Severity]},
		"X-Click":      {n.Data.URL},
	}
	if !m.Opens { // good news need not wake anybody
		header.Set("X-Priority", "default")
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return request{header, []byte(strings.Join(lines, "\n"))}
}
