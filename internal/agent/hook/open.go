package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// Open acts as the agent that a command here acts as. Without one, the error is credentials.ErrNone.
func Open(ctx context.Context) (*Session, error) {
	who, err := connection.Acting(ctx)
	return opened(who, err, ".")
}

// open acts as the agent whose program sent an event, and notes it for that program's commands.
func (c Client) open(ctx context.Context, e event) (*Session, error) {
	run := connection.Hooked(string(c), e.Session)
	dirs := slices.Concat([]string{e.entered(run), run.Project()}, e.Roots, []string{e.Cwd, "."})
	own, branched := e.subagentsTree()
	if branched {
		dirs = slices.Insert(dirs, 0, own.Root)
	}
	who, dir, err := connection.Agent(ctx, string(c), dirs...)
	if dir != "" && branched {
		run.Branch(own)
	} else if dir != "" {
		run.Settle(dir)
	}
	s, err := opened(who, err, dirs...)
	if err == nil {
		s.home = dir
	}
	return s, err
}

// entered gives the worktree that Claude Code has moved its session to, or "". Only the
// folder of its transcript, named after the session's, tells such a move from a mere cd.
func (e event) entered(run connection.Run) string {
	letters := func(path string) string {
		return strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				return -1
			}
			return r
		}, path)
	}
	if run.Program != string(Claude) || e.Transcript == "" {
		return ""
	}
	here, _ := worktree.Find(e.Cwd) // outside of git it has entered nothing
	for _, dir := range []string{here.Root, run.Home()} {
		if dir != "" && letters(dir) == letters(filepath.Base(filepath.Dir(e.Transcript))) {
			return dir
		}
	}
	return ""
}

// subagentsTree gives the worktree that Claude Code has made for the subagent that calls, and named after it.
func (e event) subagentsTree() (worktree.Tree, bool) {
	if e.Subagent == "" {
		return worktree.Tree{}, false
	}
	tree, err := worktree.Find(e.Cwd)
	return tree, err == nil && filepath.Base(tree.Root) == "agent-"+e.Subagent
}

// opened keeps the last known rules in force where an agent is damaged, or cannot be made yet.
func opened(who credentials.Credential, err error, dirs ...string) (*Session, error) {
	if err == nil {
		s := As(who)
		if !s.state.exists() && who.Source != credentials.EnvToken {
			s.inheritRules(dirs)
		}
		return s, nil
	}
	for _, dir := range dirs {
		tree, treeErr := worktree.Find(dir)
		if dir == "" || treeErr != nil {
			continue
		}
		known := treeState(tree.Root)
		if known.exists() {
			return &Session{state: known, down: fmt.Errorf("%w. Run commons connect again", err)}, nil
		}
		if known = latestState(tree); known != "" && !errors.Is(err, credentials.ErrNone) {
			return &Session{state: known, down: err}, nil
		}
	}
	return nil, err
}

// inheritRules starts a new agent on the rules that another of its repository saw, in case its first call gets none.
func (s *Session) inheritRules(dirs []string) {
	for _, dir := range dirs {
		if tree, err := worktree.Find(dir); dir != "" && err == nil {
			if rules := load[json.RawMessage](latestState(tree), "rules"); rules != nil {
				s.state.save("rules", rules)
			}
			return
		}
	}
}

// latestState gives the state of that agent of a repository whose rules are the newest, or "".
func latestState(tree worktree.Tree) (latest state) {
	var at time.Time
	candidates := []state{}
	for _, record := range connection.Records(tree) {
		candidates = append(candidates, state(filepath.Join(record, credentials.HookState)))
	}
	for _, other := range tree.All() {
		candidates = append(candidates, treeState(other.Root))
	}
	for _, s := range candidates {
		if info, err := os.Stat(s.path("rules")); err == nil && info.ModTime().After(at) {
			latest, at = s, info.ModTime()
		}
	}
	return latest
}
