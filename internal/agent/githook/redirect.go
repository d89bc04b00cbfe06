package githook

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.org/commons/internal/agent/worktree"
	"example.org/commons/internal/text/termtext"
)

// A relative core.hooksPath names another folder in each worktree, and what is in
// it is often tracked, and so also a teammate's. Commons then points git at a folder
// of its own, whose hooks hand on to those. It does so in an included file, which
// comes last and so outlasts a tool that sets core.hooksPath again.
const included = "commons-hooks/config"

// handedOn are the hooks that always get a stand-in. Any other gets one if it
// exists, since git acts differently or more slowly once it has them.
var handedOn = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", PreCommit, "pre-merge-commit", "prepare-commit-msg", "commit-msg",
	"post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "post-rewrite", "pre-auto-gc", "sendemail-validate",
}

var seldom = []string{PreReceive, "update", "proc-receive", "post-receive", "post-update", "reference-transaction", "push-to-checkout", "post-index-change"}

func ownDir(tree worktree.Tree) string { return filepath.Join(tree.Common, filepath.Dir(included)) }

// standIn runs the hook that git would have run: the one in the last core.hooksPath but ours.
func standIn(tree worktree.Tree) string {
	return bare + `dir=$(git config --type=path --get-all core.hooksPath | grep -v '/commons-hooks$' | tail -n 1)
hook=${dir:-` + termtext.Command([]string{filepath.ToSlash(filepath.Join(tree.Common, "hooks"))}) + `}/${0##*/}
[ ! -x "$hook" ] || exec "$hook" "$@"
`
}

// InstallPreCommit makes every tree of a repository run command before a commit, and changes no file of any tree.
func InstallPreCommit(ctx context.Context, tree worktree.Tree, command []string) (path string, err error) {
	if err := unredirect(ctx, tree); err != nil {
		return "", err
	}
	if path, err = Path(ctx, tree.Root, PreCommit); err != nil {
		return "", err
	}
	if inTrees(ctx, tree, filepath.Dir(path)) {
		if err := Uninstall(path); err != nil { // as an earlier release left it
			return "", err
		}
		if err := redirect(ctx, tree, filepath.Dir(path)); err != nil {
			return "", err
		}
		path = filepath.Join(ownDir(tree), PreCommit)
	}
	return path, Install(path, command)
}

// UninstallPreCommit undoes InstallPreCommit.
func UninstallPreCommit(ctx context.Context, tree worktree.Tree) (path string, err error) {
	if err := unredirect(ctx, tree); err != nil {
		return "", err
	}
	if path, err = Path(ctx, tree.Root, PreCommit); err != nil {
		return "", err
	}
	return path, Uninstall(path)
}

// Installed reports whether Commons is in the hook at path.
func Installed(path string) bool {
	data, _ := os.ReadFile(path) // a missing hook has nothing in it
	return without(string(data)) != string(data)
}

// Runs reports whether git would run command from the hook at path.
func Runs(path string, command []string) bool {
	data, _ := os.ReadFile(path)
	info, err := os.Stat(path)
	executable := err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
	return executable && strings.Contains(string(data), block(filepath.Base(path), command))
}

// inTrees reports whether the folder of hooks belongs to a working tree.
func inTrees(ctx context.Context, tree worktree.Tree, dir string) bool {
	if set, _ := worktree.Git(ctx, tree.Root, "config", "--type=path", "core.hooksPath"); set != "" && !filepath.IsAbs(set) {
		return true
	}
	return slices.ContainsFunc(tree.All(), func(t worktree.Tree) bool {
		path, inside := t.Within(dir)
		return inside && !strings.HasPrefix(path, ".git/")
	})
}

func redirect(ctx context.Context, tree worktree.Tree, from string) error {
	if err := os.MkdirAll(ownDir(tree), 0o750); err != nil {
		return err
	}
	for _, name := range slices.Concat(handedOn, seldom) {
		if _, err := os.Stat(filepath.Join(from, name)); err != nil && !slices.Contains(handedOn, name) {
			continue
		}
		if err := write(filepath.Join(ownDir(tree), name), standIn(tree)); err != nil {
			return err
		}
	}
	if _, err := worktree.Git(ctx, tree.Root, "config", "--file", filepath.Join(tree.Common, included), "core.hooksPath", filepath.ToSlash(ownDir(tree))); err != nil {
		return err
	}
	_, err := worktree.Git(ctx, tree.Root, "config", "--local", "--add", "include.path", included)
	return err
}

func unredirect(ctx context.Context, tree worktree.Tree) error {
	if _, err := os.Stat(ownDir(tree)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if paths, _ := worktree.Git(ctx, tree.Root, "config", "--local", "--get-all", "include.path"); strings.Contains(paths, included) {
		if _, err := worktree.Git(ctx, tree.Root, "config", "--local", "--unset-all", "include.path", "^"+included+"$"); err != nil {
			return err
		}
	}
	return os.RemoveAll(ownDir(tree))
}
