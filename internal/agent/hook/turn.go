package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/text/termtext"
)

const (
	// recapRecord says that the context has been compacted, in a program that takes no words at that moment.
	recapRecord = "recap-due"
	// remindedRecord lists the reviews that the agent has been reminded of, and still owed at the end of its last turn.
	remindedRecord = "reminded"
)

// tell gives what the agent is to hear at an event, or nil.
func (c Client) tell(ctx context.Context, s *Session, e event) *Answer {
	switch e.Name {
	case "Stop", "AfterAgent":
		return c.prolong(ctx, s, e)
	case "PreCompress":
		s.state.save(recapRecord, true)
		return nil
	}
	if !c.takesContext(e.Name) {
		return nil
	}
	var lines []string
	if s.state.take(recapRecord) || e.Name == "SessionStart" {
		lines = s.recap(ctx)
	}
	_, ownAgent := e.subagentsTree()
	if lines = append(lines, s.news(ctx, e.Subagent != "" && !ownAgent)...); len(lines) == 0 {
		return nil
	}
	return &Answer{Specific: &specific{Event: e.Name, Context: strings.Join(lines, "\n")}}
}

func (c Client) takesContext(event string) bool {
	return c == Claude && event == "PreToolUse" || slices.Contains([]string{"PostToolUse", "UserPromptSubmit", "AfterTool", "BeforeAgent", "SessionStart"}, event)
}

// prolong keeps a turn from ending while something waits for the agent. It does so
// at most once in a turn, so that no stream of messages can keep the turn going.
func (c Client) prolong(ctx context.Context, s *Session, e event) *Answer {
	if e.Continued {
		return nil
	}
	lines := s.lastCall(ctx)
	if len(lines) == 0 {
		return nil
	}
	s.endWatch()
	lines = append(lines, "Deal with this if it is for you to do, and then end your turn. You will not be told again.")
	answer := &Answer{Decision: "block", Reason: strings.Join(lines, "\n")}
	if c == Gemini {
		answer.Decision = "deny"
	}
	return answer
}

// lastCall gives the news if any is addressed to the agent, and the reviews that it has not been reminded of.
func (s *Session) lastCall(ctx context.Context) []string {
	unlock, mine := s.lockNews()
	if !mine {
		return nil
	}
	defer unlock()
	status, err := s.standing(ctx)
	if err != nil || status.Freeze.Frozen {
		return nil
	}
	reviews := s.remind(status.Reviews)
	items, cursor := s.untold(ctx, load[string](s.state, toldRecord))
	if len(reviews) == 0 && !slices.ContainsFunc(items, addressed) {
		return nil
	}
	s.state.save(toldRecord, cursor)
	items = slices.DeleteFunc(items, func(item api.Item) bool {
		return item.Kind == api.ItemReview && slices.ContainsFunc(reviews, func(p api.Proposal) bool { return p.ID == item.Thread })
	})
	return slices.Concat(s.warnings(), newsLines(items), reviewLines(reviews))
}

// remind gives those of the reviews that are new since the last turn ended. An amended proposal is new.
func (s *Session) remind(owed []api.Proposal) (fresh []api.Proposal) {
	before, now := load[[]string](s.state, remindedRecord), []string{}
	for _, p := range owed {
		key := fmt.Sprint(p.ID, " ", p.Revision)
		if now = append(now, key); !slices.Contains(before, key) {
			fresh = append(fresh, p)
		}
	}
	s.state.save(remindedRecord, now)
	return fresh
}

func reviewLines(reviews []api.Proposal) []string {
	if len(reviews) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("Commons has %d waiting for your review. %s", len(reviews), untrusted)}
	for _, p := range reviews[:min(len(reviews), newsItems)] {
		lines = append(lines, fmt.Sprintf("- proposal %d by %s: %q. %s", p.ID, p.Proposer, termtext.Brief(p.Title, newsChars), termtext.Brief(p.Summary, noticeChars)))
	}
	return append(lines, "Use the tools read and review, or: commons proposal show ID")
}
