package hook

import (
	"context"
	"os"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/agent/worktree"
)

const (
	// shellRecord names the tree in which a command has run since the last look. The record's own time says since when.
	shellRecord = "shell"
	// largeTreeEvery spaces out the looks at a tree whose every file takes long to look at.
	largeTreeEvery = 30 * time.Second
)

// look is a search for what commands have changed. It runs while the server is asked.
type look struct {
	tree   worktree.Tree
	edited chan []string
}

// beginLook starts one if a command has run. What a look misses is left to the commit.
func (s *Session) beginLook(ctx context.Context) {
	ran, err := os.Stat(s.state.path(shellRecord))
	if err != nil || s.look != nil {
		return
	}
	tree := load[worktree.Tree](s.state, shellRecord)
	if tree.Root == "" || tree.Large() && time.Since(ran.ModTime()) < largeTreeEvery {
		return
	}
	s.look = &look{tree, make(chan []string, 1)}
	go func() {
		paths, _ := tree.EditedSince(ctx, ran.ModTime())
		s.look.edited <- paths
	}()
}

// claimShellEdits claims the tracked files that an earlier command has changed. New and deleted ones wait for the commit.
func (s *Session) claimShellEdits(ctx context.Context) {
	if s.beginLook(ctx); s.look != nil {
		s.state.remove(shellRecord)
		s.claimOrWarn(ctx, s.look.tree, <-s.look.edited)
	}
	if s.shellIn == "" {
		return
	}
	tree, err := worktree.Find(s.shellIn)
	isRepo := tree.Names()
	if err == nil && slices.ContainsFunc(s.rules, func(r api.Rule) bool { return r.Mode == api.ModeLease && isRepo(r.Match.Repo) }) {
		s.state.save(shellRecord, tree)
	}
}

func (s *Session) claimOrWarn(ctx context.Context, tree worktree.Tree, paths []string) {
	if len(paths) == 0 {
		return
	}
	conflicts, _ := s.ClaimEdited(ctx, tree, paths)
	for _, c := range conflicts[:min(len(conflicts), newsItems)] {
		s.warn("a command of yours changed %q, which is leased by %s. A commit of it will be refused. Undo the change, or ask them for the file.", c.Path, c.Lease.Holder)
	}
}
