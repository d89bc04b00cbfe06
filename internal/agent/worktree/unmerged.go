package worktree

import (
	"context"
	"slices"
	"strings"
)

// Change is a branch's work on a file.
type Change struct{ Branch, Path string }

// Unmerged gives, up to a limit, other branches' changes of the last 30 days to some paths, that neither this tree nor a trunk has.
func (t Tree) Unmerged(ctx context.Context, paths []string, limit int) (unmerged []Change) {
	log, err := Git(ctx, t.Root, slices.Concat(
		[]string{"log", "--ignore-missing", "--since=30.days", "--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=%x01%S"},
		[]string{"--branches", "--exclude=*/HEAD", "--remotes", "--not", "HEAD"}, t.trunks(), []string{"--"}, paths)...)
	if err != nil || log == "" {
		return nil
	}
	own, _ := Git(ctx, t.Root, "branch", "--show-current") // a detached tree has none
	merged := append(t.presentTrunks(ctx), "HEAD")
	seen := map[Change]bool{}
	for commit := range strings.SplitSeq(log, "\x01") {
		branch, files, _ := strings.Cut(commit, "\x00")
		if _, pushedAs, _ := strings.Cut(branch, "/"); own != "" && pushedAs == own {
			continue // this branch as it was before a rebase
		}
		for path := range strings.SplitSeq(strings.TrimPrefix(files, "\n"), "\x00") {
			c := Change{branch, path}
			if path == "" || seen[c] || len(unmerged) == limit {
				continue
			}
			if seen[c] = true; !t.squashed(ctx, c, merged) {
				unmerged = append(unmerged, c)
			}
		}
	}
	return unmerged
}

// squashed reports whether one of some refs has had the file just as the branch leaves it.
func (t Tree) squashed(ctx context.Context, c Change, into []string) bool {
	object, err := Git(ctx, t.Root, "rev-parse", "--verify", "--quiet", c.Branch+":"+c.Path)
	same := "--find-object=" + object
	if err != nil {
		same = "--diff-filter=D"
	}
	commit, _ := Git(ctx, t.Root, slices.Concat([]string{"log", "-1", "--format=%h", same}, into, []string{"--not", c.Branch, "--", c.Path})...)
	return commit != ""
}
