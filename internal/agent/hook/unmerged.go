package hook

import (
	"context"

	"example.org/commons/internal/agent/worktree"
	"example.org/commons/internal/text/termtext"
)

// warnOfUnmerged tells of other branches' work on the files that were just claimed. Their claims may have ended long before a merge.
func (s *Session) warnOfUnmerged(ctx context.Context) {
	fresh := map[worktree.Tree][]string{}
	for _, c := range s.fresh[:min(len(s.fresh), claimAtOnce)] {
		fresh[c.Tree] = append(fresh[c.Tree], c.Path)
	}
	for tree, paths := range fresh {
		for _, change := range tree.Unmerged(ctx, paths, newsItems) {
			s.warn("the branch %q has changes to %q that are not merged, and may conflict with yours. See them with: %s", change.Branch, change.Path,
				termtext.Command([]string{"git", "diff", "HEAD..." + change.Branch, "--", ":/" + change.Path}))
		}
	}
}
