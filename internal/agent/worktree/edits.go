package worktree

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// largeIndex is the size of the index of about 2,500 files.
const largeIndex = 256 << 10

// ownFile gives one of git's files for this tree alone.
func (t Tree) ownFile(name string) string {
	dir, err := pointer(t.Root, ".git", "gitdir:")
	if err != nil {
		dir = t.Common
	}
	return filepath.Join(dir, name)
}

// Large reports whether a look at each of the tree's files takes more than a few milliseconds.
func (t Tree) Large() bool {
	info, err := os.Stat(t.ownFile("index"))
	return err == nil && info.Size() > largeIndex
}

// Staged gives the paths that are the next commit's own work.
func (t Tree) Staged(ctx context.Context) ([]string, error) {
	paths, err := t.Changed(ctx, "--cached")
	return t.ownWork(ctx, paths, "--cached"), err
}

// EditedSince gives the tracked files that were written since a time, and have work that is not committed.
func (t Tree) EditedSince(ctx context.Context, since time.Time) ([]string, error) {
	paths, err := t.Changed(ctx, "--ignore-submodules", "HEAD", "--")
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(filepath.Join(t.Root, path))
		return err != nil || info.ModTime().Before(since)
	})
	return t.ownWork(ctx, paths), err
}

// ownWork leaves out the paths that are only carried: those that are just as a trunk has them, or the branch that is being merged.
func (t Tree) ownWork(ctx context.Context, paths []string, diffOptions ...string) []string {
	if len(paths) == 0 {
		return nil
	}
	for _, source := range slices.Concat(t.presentTrunks(ctx), t.beingMerged()) {
		different, err := t.Changed(ctx, slices.Concat(diffOptions, []string{source, "--"})...)
		if err != nil {
			continue // it has been pruned
		}
		slices.Sort(different)
		paths = slices.DeleteFunc(paths, func(path string) bool {
			_, differs := slices.BinarySearch(different, path)
			return !differs
		})
	}
	return paths
}

// beingMerged gives the commits of a merge that is yet to be committed. Of a squash, git keeps them only in its message, newest first.
func (t Tree) beingMerged() []string {
	heads, _ := os.ReadFile(t.ownFile("MERGE_HEAD")) // either is there only during its merge
	message, _ := os.ReadFile(t.ownFile("SQUASH_MSG"))
	commits := strings.Fields(string(heads))
	if m := regexp.MustCompile(`(?m)^commit ([0-9a-f]{40,64})\b`).FindSubmatch(message); m != nil {
		commits = append(commits, string(m[1]))
	}
	return commits
}

func (t Tree) presentTrunks(ctx context.Context) []string {
	refs, _ := Git(ctx, t.Root, append([]string{"for-each-ref", "--format=%(refname)"}, t.trunks()...)...) // where it fails, there are none
	return strings.Fields(refs)
}
