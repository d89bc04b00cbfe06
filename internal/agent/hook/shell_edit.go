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

// claimShellEdits claims the tracked files that an earlier command has changed. New and deleted ones wait for the commit.
func (s *Session) claimShellEdits(ctx context.Context) {
	if ran, err := os.Stat(s.state.path(shellRecord)); err == nil {
		tree := load[worktree.Tree](s.state, shellRecord)
		if s.down != nil || tree.Large() && time.Since(ran.ModTime()) < largeTreeEvery {
			return
		}
		s.state.remove(shellRecord)
		s.claimEditedSince(ctx, tree, ran.ModTime())
	}
	if s.shellIn == "" {
		return
	}
	tree, err := worktree.Find(s.shellIn)
	if err == nil && slices.ContainsFunc(RulesFor(tree, s.rules), func(r api.Rule) bool { return r.Mode == api.ModeLease }) {
		s.state.save(shellRecord, tree)
	}
}

// claimEditedSince leaves to the commit whatever it cannot do.
func (s *Session) claimEditedSince(ctx context.Context, tree worktree.Tree, since time.Time) {
	paths, err := tree.EditedSince(ctx, since)
	if err != nil || len(paths) == 0 {
		return
	}
	conflicts, _ := s.ClaimEdited(ctx, tree, paths)
	for _, c := range conflicts[:min(len(conflicts), newsItems)] {
		s.warn("a command of yours changed %q, which is leased by %s. A commit of it will be refused. Undo the change, or ask them for the file.", c.Path, c.Lease.Holder)
	}
}
