package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
)

const (
	// EnvWake turns waking off, or on for a session that no person attends.
	EnvWake = "COMMONS_WAKE"
	// ExitWake is the status with which a hook in the background starts a turn of Claude Code.
	ExitWake = 2

	// envProgram holds the id of Claude Code's process.
	envProgram = "CLAUDE_PID"
	// watchedRecord is the cursor up to which items have had their one chance to wake the agent.
	watchedRecord = "watched"

	checkEvery = 500 * time.Millisecond
	retryAfter = 5 * time.Second
	pollFor    = 50 * time.Second
)

// WakeSetting gives what EnvWake says, if it is set. Whatever is not a yes is a no.
func WakeSetting() (on, set bool) {
	value := strings.ToLower(strings.TrimSpace(os.Getenv(EnvWake)))
	return slices.Contains([]string{"on", "1", "true", "yes"}, value), value != ""
}

// mayWatch is false where no person attends, since a watch holds up the exit of claude -p and cannot wake it.
func mayWatch() bool {
	if on, set := WakeSetting(); set {
		return on
	}
	return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "1"
}

// watchRecord names the one watch of this run of the program. A watch ends once the record does not name it.
func watchRecord() string { return "watch-" + digest(os.Getenv(envProgram)) }

func (s *Session) endWatch() { s.state.remove(watchRecord()) }

// endWatchIfBusy passes over a subagent's calls, which may go on while its session is idle.
func (s *Session) endWatchIfBusy(e event) {
	if e.Subagent == "" && (e.Name == "PreToolUse" || e.Name == "UserPromptSubmit") {
		s.endWatch()
	}
}

// Watch waits while Claude Code is idle after an event, and gives the words with which to wake it.
// It gives none once the agent is at work or stopped, or its program or its tree is gone.
func Watch(ctx context.Context, input []byte) string {
	e, err := parse(input)
	program, _ := strconv.Atoi(os.Getenv(envProgram))
	if err != nil || e.Source == "compact" || !mayWatch() || !connection.StartedBy(program) {
		return ""
	}
	s, err := Claude.open(ctx, e)
	if err != nil || s.down != nil {
		return ""
	}
	run, id := connection.Hooked(string(Claude), e.Session), rand.Text()
	dir := cmp.Or(run.Home(), run.Project(), e.Cwd, ".")
	current := func() bool { return load[string](s.state, watchRecord()) == id }
	wanted := func() bool {
		_, err := os.Stat(dir)
		return err == nil && current() && connection.StartedBy(program)
	}
	s.state.save(watchRecord(), id)
	defer func() {
		if current() {
			s.endWatch()
		}
	}()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for ctx.Err() == nil && wanted() {
			pause(ctx, checkEvery)
		}
		cancel()
	}()
	if !e.Continued {
		pause(ctx, Deadline) // the hook that runs beside this one tells of what is there already
	}
	return s.watch(ctx, wanted)
}

func (s *Session) watch(ctx context.Context, wanted func() bool) string {
	for ctx.Err() == nil {
		from := s.watchedTo()
		inbox, err := client.Call(ctx, s.client, api.GetInbox, api.InboxRequest{Cursor: from, Limit: 200, Wait: api.Duration(pollFor), Idle: true})
		if !wanted() {
			break
		}
		why := ""
		if err == nil && len(inbox.Items) > 0 {
			why, err = s.wakeFor(ctx, from, inbox)
		}
		switch {
		case why != "":
			return why
		case err != nil && !passes(err):
			return ""
		case err != nil:
			pause(ctx, retryAfter)
		case !inbox.More:
			pause(ctx, checkEvery) // a server that is closing answers at once
		}
	}
	return ""
}

func (s *Session) watchedTo() string {
	return later(load[string](s.state, toldRecord), load[string](s.state, watchedRecord))
}

// wakeFor asks the server for a wake if a page has something for the agent. It gives no
// text of anyone's: the turn that follows gets the news in the usual way.
func (s *Session) wakeFor(ctx context.Context, from string, inbox api.Inbox) (why string, err error) {
	unlock, mine := s.lockNews()
	if !mine {
		return "", nil
	}
	defer unlock()
	if s.watchedTo() != from { // another session of this agent was quicker
		return "", nil
	}
	if items := only(inbox.Items, addressed); len(items) > 0 {
		// A person's comes first, since it passes a spent budget.
		item := items[max(slices.IndexFunc(items, func(i api.Item) bool { return i.Post.AuthorKind == api.Human }), 0)]
		waking, err := client.Call(ctx, s.client, api.Wake, api.WakeRequest{Post: item.ID})
		if err != nil {
			return "", err
		}
		if waking.Allowed {
			why = "Commons woke you, and nothing has failed. This waits for you: " + heading(item) + ". Read it with the inbox tool, or: commons inbox"
		}
	}
	s.state.save(watchedRecord, inbox.Cursor)
	return why, nil
}

// passes reports whether a failure may end by itself.
func passes(err error) bool {
	return slices.Contains([]api.Code{"", api.CodeUnavailable, api.CodeOutcomeUnknown, api.CodeInternal, api.CodeTooFast, api.CodeFrozen}, api.CodeOf(err))
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
