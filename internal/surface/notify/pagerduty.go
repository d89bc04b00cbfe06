package notify

import (
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/text/words"
)

// pagerDutyEvent is a request of PagerDuty's Events API v2.
type pagerDutyEvent struct {
	RoutingKey string            `json:"routing_key"`
	Action     string            `json:"event_action"`
	DedupKey   string            `json:"dedup_key"`
	Payload    *pagerDutyPayload `json:"payload,omitempty"`
	Links      []pagerDutyLink   `json:"links,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string            `json:"summary"`
	Source    string            `json:"source"`
	Severity  api.Severity      `json:"severity"` // ours are three of its four
	Timestamp time.Time         `json:"timestamp"`
	Class     string            `json:"class"`
	Details   map[string]string `json:"custom_details,omitempty"`
}

type pagerDutyLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

// pagerDutyEvents defuses all words, since PagerDuty passes them on to chat, mail and text messages.
func pagerDutyEvents(m oversight.Message, routingKey, incident, baseURL string) (events []pagerDutyEvent) {
	const longestSummary = 1024
	if m.Opens {
		summary := inert(words.Excerpt(m.Data.Summary, longestSummary))
		payload := &pagerDutyPayload{
			Summary: strings.ToValidUTF8(summary[:min(len(summary), longestSummary)], ""),
			Source:  baseURL, Severity: m.Data.Severity, Timestamp: m.Timestamp, Class: m.Type, Details: map[string]string{},
		}
		if m.Data.Text != "" {
			payload.Details["text"] = quote(m.Notification)
		}
		if m.Data.Checkpoint != "" {
			payload.Details["checkpoint"] = m.Data.Checkpoint
		}
		events = append(events, pagerDutyEvent{routingKey, "trigger", incident, payload, []pagerDutyLink{{m.Data.URL, "Open in Commons"}}})
	}
	if m.Resolves {
		events = append(events, pagerDutyEvent{RoutingKey: routingKey, Action: "resolve", DedupKey: incident})
	}
	return events
}
