// Package worktree knows the git working tree around a folder: where it starts,
// and which repository it belongs to. It never talks to a server.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNone means that a folder is in no working tree.
var ErrNone = errors.New("not inside a git working tree")

// Tree is one working tree of a repository.
type Tree struct {
	Root   string // without symbolic links
	Common string // the git folder that all of the repository's trees share
}

// Find gives the tree that holds path, which need not exist. It starts no
// process, since every hooked edit comes here.
func Find(path string) (Tree, error) {
	for dir := Real(path); ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			if info.IsDir() {
				return Tree{dir, Real(filepath.Join(dir, ".git"))}, nil
			}
			return linked(dir)
		}
		if dir == filepath.Dir(dir) {
			return Tree{}, ErrNone
		}
	}
}

// linked reads the .git file of a further worktree or a submodule.
func linked(root string) (Tree, error) {
	gitDir, err := pointer(root, ".git", "gitdir:")
	if err != nil {
		return Tree{}, err
	}
	common, err := pointer(gitDir, "commondir", "")
	if errors.Is(err, fs.ErrNotExist) {
		return Tree{root, gitDir}, nil
	}
	return Tree{root, common}, err
}

func pointer(dir, file, prefix string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, file))
	return Real(From(dir, strings.TrimSpace(strings.TrimPrefix(string(data), prefix)))), err
}

// From gives path as seen from dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Real gives a path's one spelling: absolute, with links resolved as far as it exists.
func Real(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(Real(dir), filepath.Base(path))
	}
	return path
}

// Within gives a path as the repository names it.
func (t Tree) Within(path string) (string, bool) {
	rel, err := filepath.Rel(t.Root, Real(path))
	return filepath.ToSlash(rel), err == nil && rel != "." && filepath.IsLocal(rel)
}

// Home is the folder of the repository's first tree, or the repository itself if it is bare.
func (t Tree) Home() string {
	if filepath.Base(t.Common) == ".git" {
		return filepath.Dir(t.Common)
	}
	return t.Common
}

// Git runs git in dir, and gives its output without the last line end.
func Git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "--literal-pathspecs"}, args...)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Changed lists the paths that git diff reports for args. A rename is two paths.
func (t Tree) Changed(ctx context.Context, args ...string) ([]string, error) {
	out, err := Git(ctx, t.Root, append([]string{"diff", "--name-only", "--no-renames", "-z"}, args...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Exclude keeps one of this tree's files out of git's sight, or with on false
// stops that. All trees share the list, so each marks its own lines.
func (t Tree) Exclude(path string, on bool) error {
	file := filepath.Join(t.Common, "info", "exclude")
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// It is found again by these words, also where an earlier release wrote it.
	entry := fmt.Sprintf("# commons connect, in %q\n/%s\n", t.Root, path)
	if strings.Contains(string(data), entry) == on {
		return nil
	}
	list := strings.Replace(string(data), entry, "", 1)
	if on {
		if list != "" && !strings.HasSuffix(list, "\n") {
			list += "\n"
		}
		list += entry
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(list), 0o600) //nolint:gosec // The path is git's own.
}
