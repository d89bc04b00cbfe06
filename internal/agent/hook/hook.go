// Package hook is what runs around an agent's tool calls: it finds the resources
// that a call touches, asks the server, and brings the agent its news. The server
// decides. This package only denies by itself where it cannot ask.
package hook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/localserver"
	"example.org/commons/internal/agent/shellmatch"
	"example.org/commons/internal/agent/worktree"
	"example.org/commons/internal/policy/next"
)

// Deadline is for all of a hook's work. A client lets a call through when its hook is slow.
const Deadline = 1500 * time.Millisecond

// Session is one run of a hook, as one principal.
type Session struct {
	client *client.Client
	state  state
	down   error  // why the server cannot be asked
	home   string // the folder whose agent it is, if it is one's

	rules   []api.Rule  // nil until they are asked for
	status  *api.Status // nil until it is asked for
	fresh   []claimed   // the claims that this run has taken
	look    *look       // nil unless one is under way
	shellIn string      // where the command that this run lets through starts
}

// As acts with a given identity.
func As(who credentials.Credential) *Session {
	return &Session{client: client.New(who.URL, who.Token, client.WithRetries(0)), state: stateOf(who)}
}

// ask makes a call, unless an earlier one has shown that none would be answered.
func ask[In, Out any](ctx context.Context, s *Session, route api.Route[In, Out], in In) (out Out, err error) {
	if s.down != nil {
		return out, s.down
	}
	out, err = client.Call(ctx, s.client, route, in)
	if code := api.CodeOf(err); err != nil && (code == "" || code == api.CodeUnavailable || code == api.CodeOutcomeUnknown) {
		s.down = api.Errorf(api.CodeUnavailable, "Commons at %s does not answer, so it cannot allow this", s.client.URL()).
			WithHint("%s", localserver.Remedy(s.client.URL()))
		err = s.down
	}
	return out, err
}

// Action is what a tool call is about to do.
type Action struct {
	Tools   []string // the tool's names
	Command string   // a line of shell
	Dir     string   // in which that starts
	Files   []string // that it changes, as absolute paths
}

// Check gives the reason to deny an action, or nil. It claims the files.
func (s *Session) Check(ctx context.Context, a Action) error {
	s.beginLook(ctx)
	return withToolCall(s.check(ctx, a))
}

// withToolCall adds a denial's next step as a call of an MCP tool, since a sandbox may keep commands from reaching the server.
func withToolCall(denial error) error {
	problem, ok := errors.AsType[*api.Error](denial)
	if !ok || problem.Next == nil {
		return denial
	}
	call, ok := next.ToolCall(*problem.Next)
	if !ok {
		return denial
	}
	return fmt.Errorf("%w (or with the MCP tool of commons: %s)", denial, call)
}

func (s *Session) check(ctx context.Context, a Action) error {
	commands, err := shellmatch.Parse(a.Command)
	if err != nil {
		return fmt.Errorf("%w, so it cannot be checked. Split it into smaller commands, and write long text with a file tool", err)
	}
	a.Files = slices.Concat(a.Files, a.patchedBy(commands))
	if err := a.checkFiles(); err != nil {
		return err
	}
	rules := s.Rules(ctx)
	if commands.ActAsPerson() {
		return next.Hint(api.Errorf(api.CodeForbidden, "--me acts as the person who signed in, and is not for agents"), next.Ask(), "Leave it out, or ask them with")
	}
	for _, r := range rules {
		if _, runs := commands.Match(r.Match.Commands, r.Match.Except); runs || slices.ContainsFunc(r.Match.Tools, a.usesTool) {
			if _, err := ask(ctx, s, api.Gate, api.GateRequest{Resource: r.Resource}); err != nil {
				return fmt.Errorf("this call acts on %s: %w", r.Resource, err)
			}
		}
	}
	files := map[worktree.Tree][]string{}
	for _, file := range a.Files {
		tree, err := worktree.Find(file)
		if err != nil && !errors.Is(err, worktree.ErrNone) {
			return err
		}
		if path, ok := tree.Within(file); err == nil && ok && !strings.HasPrefix(path, ".git/") {
			files[tree] = append(files[tree], path)
		}
	}
	for tree, paths := range files {
		for _, r := range RulesFor(tree, rules) {
			if err := s.claim(ctx, r, tree, covered(r, paths), toBeEdited); err != nil {
				return err
			}
		}
	}
	if len(commands) > 0 {
		s.shellIn = worktree.From(a.Dir, ".")
	}
	return nil
}

// Finding a file's tree takes a look at each folder above it, and a slow hook lets the call through.
const (
	longestPath = 4096
	mostFolders = 20_000
)

func (a Action) checkFiles() error {
	folders := 0
	for _, file := range a.Files {
		if len(file) > longestPath {
			return fmt.Errorf("a path is longer than the limit of %d bytes, so it cannot be checked. Use a shorter one", longestPath)
		}
		folders += strings.Count(filepath.ToSlash(file), "/")
	}
	if folders > mostFolders {
		return fmt.Errorf("the paths have more than the limit of %d parts in all, so they cannot be checked. Change fewer files at a time", mostFolders)
	}
	return nil
}

// usesTool takes a pattern in any client's spelling, such as mcp__my-db__query or mcp_my_db_query.
func (a Action) usesTool(pattern string) bool {
	plain := func(name string) string {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r != '*' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return strings.Join(words, "_")
	}
	return slices.ContainsFunc(a.Tools, func(name string) bool { return shellmatch.Glob(plain(pattern), plain(name)) })
}
