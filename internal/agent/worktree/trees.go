package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// GitDir is the folder in which git keeps what belongs to this tree alone. Git deletes it with the tree.
func (t Tree) GitDir() string {
	if dir, err := pointer(t.Root, ".git", "gitdir:"); err == nil {
		return dir
	}
	return t.Common
}

// Linked reports whether git worktree add made the tree.
func (t Tree) Linked() bool { return t.Common != "" && t.GitDir() != t.Common }

// All gives the repository's trees that still exist. A bare repository has no main checkout among them.
func (t Tree) All() []Tree {
	var trees []Tree
	if !t.Linked() {
		trees = append(trees, t)
	} else if t.Home() != t.Common {
		trees = append(trees, Tree{t.Home(), t.Common})
	}
	entries, _ := os.ReadDir(filepath.Join(t.Common, "worktrees")) // there is none before the first
	for _, entry := range entries {
		if root, ok := rootOf(filepath.Join(t.Common, "worktrees", entry.Name())); ok {
			trees = append(trees, Tree{root, t.Common})
		}
	}
	return trees
}

// Removed reports whether the linked tree with that git folder is gone, by
// git worktree remove or by a deletion of its folder. A locked tree is only away.
func Removed(gitDir string) bool {
	if _, err := os.Stat(filepath.Join(gitDir, "locked")); err == nil {
		return false
	}
	_, ok := rootOf(gitDir)
	return !ok
}

func rootOf(gitDir string) (root string, exists bool) {
	file, err := pointer(gitDir, "gitdir", "")
	if err == nil {
		_, err = os.Lstat(file)
	}
	return filepath.Dir(file), !errors.Is(err, fs.ErrNotExist)
}

// Tracks reports whether git has a file of this tree under version control.
func (t Tree) Tracks(ctx context.Context, path string) bool {
	out, err := Git(ctx, t.Root, "ls-files", "--", path)
	return err == nil && out != ""
}
