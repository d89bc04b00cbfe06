package hook

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

const recapPaths = 20

// standing gives the agent's status, which one hook asks for once.
func (s *Session) standing(ctx context.Context) (*api.Status, error) {
	if s.status == nil {
		status, err := ask(ctx, s, api.GetStatus, api.None{})
		if err != nil {
			return nil, err
		}
		s.status = &status
	}
	return s.status, nil
}

// recap tells a new context what the agent was in the middle of. It is empty if that is nothing.
func (s *Session) recap(ctx context.Context) []string {
	status, err := s.standing(ctx)
	if err != nil {
		return nil
	}
	lines := slices.Concat(noteLines(status.Note), taskLines(status), leaseLines(status.Leases))
	if status.Freeze.Frozen {
		lines = append(lines, fmt.Sprintf("You are frozen by %s, and can change nothing until that ends.", status.Freeze.By))
	}
	if len(lines) == 0 {
		return nil
	}
	head := fmt.Sprintf("In Commons you are %s, and this is where you stand. %s", status.Identity.Name, untrusted)
	return slices.Concat([]string{head}, lines, []string{"For more, use the status tool, or: commons status"})
}

func noteLines(note string) []string {
	if strings.TrimSpace(note) == "" {
		return nil
	}
	return append([]string{"Your note to yourself:"}, block(note, "commons status")...)
}

func taskLines(status *api.Status) (lines []string) {
	for _, t := range status.Tasks[:min(len(status.Tasks), newsItems)] {
		line := fmt.Sprintf("Task %d, %q, is %s", t.ID, termtext.Brief(t.Title, newsChars), words.TaskStands(t))
		if t.Branch != "" {
			line += fmt.Sprintf(", on the branch %q", termtext.Brief(t.Branch, newsChars))
		}
		if t.Note != "" {
			line += fmt.Sprintf(". Its last note, by %s: %q", t.NoteBy, termtext.Brief(t.Note, noticeChars))
		}
		lines = append(lines, line+".")
	}
	if status.ReadyTasks > 0 {
		take := next.TakeNextTask()
		take.Advice = "If you are to work on them, take the next with"
		lines = append(lines, fmt.Sprintf("Tasks that are ready for you: %d. %s", status.ReadyTasks, advice(take)))
	}
	return lines
}

// leaseLines gives the claims by resource, and then the other leases.
func leaseLines(leases []api.Lease) (lines []string) {
	var resources, others []string
	claims := map[string][]string{}
	for _, l := range leases {
		on := strings.Join(l.Resources, ", ")
		if !l.Claimed {
			others = append(others, fmt.Sprintf("You have lease %d on %s.", l.ID, on))
			continue
		}
		if claims[on] == nil {
			resources = append(resources, on)
		}
		for _, path := range l.Paths {
			claims[on] = append(claims[on], strconv.Quote(termtext.Brief(path, newsChars)))
		}
	}
	for _, on := range resources {
		paths := claims[on]
		if len(paths) > recapPaths {
			paths = append(paths[:recapPaths], "and more")
		}
		lines = append(lines, fmt.Sprintf("Your claims in %s: %s", on, strings.Join(paths, ", ")))
	}
	return append(lines, others[:min(len(others), newsItems)]...)
}
