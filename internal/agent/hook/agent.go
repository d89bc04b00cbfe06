package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
	"example.org/commons/internal/text/termtext"
)

// Client is an agent's program, with its dialect of hooks.
type Client string

// The clients that have hooks.
const (
	Claude Client = "claude"
	Codex  Client = "codex"
	Gemini Client = "gemini"
)

// LongestEvent bounds a hook's input, which may hold a whole file or a tool's output.
const LongestEvent = 16 << 20

type event struct {
	Name  string          `json:"hook_event_name"`
	Cwd   string          `json:"cwd"`
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	MCP   struct {
		Tool string `json:"tool_name"`
	} `json:"mcp_context"`
	Session    string   `json:"session_id"`
	Transcript string   `json:"transcript_path"`
	Subagent   string   `json:"agent_id"`
	Source     string   `json:"source"`           // of a session's start
	Continued  bool     `json:"stop_hook_active"` // a hook has started or prolonged this turn
	Roots      []string `json:"workspace_roots"`  // from Cursor, which can load Claude Code's hooks
}

// Answer is what a hook prints.
type Answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// Answer handles one of a client's events. With nothing to say it gives nil:
// an explicit allow would skip the user's own permission prompt.
func (c Client) Answer(ctx context.Context, input []byte) (*Answer, error) {
	e, err := parse(input)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, Deadline)
	defer cancel()
	s, err := c.open(ctx, e)
	if errors.Is(err, credentials.ErrNone) {
		return nil, nil
	}
	before := strings.EqualFold(e.Name, "PreToolUse") || e.Name == "BeforeTool" || e.Name == ""
	if err == nil && before {
		err = s.Check(ctx, e.action(ctx))
	}
	if s != nil {
		s.endWatchIfBusy(e)
		s.TendClaims(ctx)
	}
	if err != nil && before {
		return c.deny(termtext.Line("Commons: " + err.Error())), nil
	}
	if err != nil {
		return nil, nil // There is no call to deny, and the next one will say why.
	}
	answer := c.tell(ctx, s, e)
	s.labelBranch(ctx, e)
	return answer, nil
}

func parse(input []byte) (e event, err error) {
	if len(input) > LongestEvent {
		return e, fmt.Errorf("the hook's input is longer than the limit of %d MiB", LongestEvent>>20)
	}
	if err := json.Unmarshal(bytes.TrimPrefix(input, []byte("\ufeff")), &e); err != nil {
		return e, fmt.Errorf("the hook's input is not a JSON event: %w", err)
	}
	if len(e.Cwd) > longestPath {
		return e, fmt.Errorf("the hook's cwd is longer than the limit of %d bytes", longestPath)
	}
	if e.Cwd == "" && len(e.Roots) > 0 {
		e.Cwd = e.Roots[0]
	}
	return e, nil
}

func (c Client) deny(reason string) *Answer {
	if c == Gemini {
		return &Answer{Decision: "deny", Reason: reason}
	}
	return &Answer{Specific: &specific{Event: "PreToolUse", Decision: "deny", Reason: reason}}
}

func (e event) action(ctx context.Context) Action {
	a := Action{Tools: []string{e.Tool}, Dir: e.Cwd}
	if parts := strings.SplitN(e.Tool, "__", 3); len(parts) == 3 {
		a.Tools = append(a.Tools, parts[2])
	} else if e.MCP.Tool != "" {
		a.Tools = append(a.Tools, e.MCP.Tool)
	} else if name, ok := strings.CutPrefix(e.Tool, "MCP:"); ok { // Cursor's
		a.Tools = append(a.Tools, name)
	}
	var in struct {
		Command  line   `json:"command"`
		Patch    string `json:"input"`
		File     string `json:"file_path"`
		Old      string `json:"old_string"`
		Notebook string `json:"notebook_path"`
	}
	_ = json.Unmarshal(e.Input, &in) // another tool's fields may have these names, and any type
	switch e.Tool {
	case "Bash", "PowerShell", "Monitor", "Shell", "shell", "run_shell_command":
		a.Command = string(in.Command)
	case "apply_patch":
		a.Files = patched(cmp.Or(string(in.Command), in.Patch))
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "Delete":
		a.Files = []string{cmp.Or(in.File, in.Notebook)}
	case "write_file", "replace":
		a.Files = []string{geminiFile(ctx, e.Cwd, in.File, e.Tool == "replace" && in.Old != "")}
	}
	for i, file := range a.Files {
		a.Files[i] = worktree.From(e.Cwd, file)
	}
	return a
}

// line is a line of shell, which may come as a list of arguments.
type line string

func (l *line) UnmarshalJSON(data []byte) error {
	var args []string
	if json.Unmarshal(data, &args) != nil {
		_ = json.Unmarshal(data, (*string)(l))
		return nil //nolint:nilerr // It is no list.
	}
	var b strings.Builder
	for _, arg := range args {
		b.WriteString("'" + strings.ReplaceAll(arg, "'", `'\''`) + "' ")
	}
	*l = line(b.String())
	return nil
}
