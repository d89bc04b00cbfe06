package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/worktree"
)

// program gives this binary's path for a settings file: the one on the PATH where
// that is this binary, since a package manager keeps such a link across upgrades.
func program() string {
	const name = "commons"
	self, err := os.Executable()
	if err != nil {
		return name
	}
	if found, err := exec.LookPath(name); err == nil && worktree.Real(found) == worktree.Real(self) {
		return found
	}
	return self
}

func setupOf(name string) agentconf.Setup {
	return agentconf.Setup{Client: name, Program: program()}
}

// mainCheckout gives the folder of a repository's first tree, or "" for a bare repository or a submodule.
func mainCheckout(tree worktree.Tree) string {
	if tree.Common == "" {
		return tree.Root
	}
	if tree.Home() == tree.Common {
		return ""
	}
	return tree.Home()
}

// plannedSettings gives what must change for a client to reach Commons from a tree.
// An earlier release's entries in the tree come before ours, so they are brought up to
// date, unless they are tracked: this machine's path is nothing for a teammate.
func plannedSettings(ctx context.Context, tree worktree.Tree, client string) ([]agentconf.Change, error) {
	setup := setupOf(client)
	files, err := setup.Files(mainCheckout(tree))
	if err != nil {
		return nil, err
	}
	for _, older := range setup.InTree(tree.Root) {
		if !slices.ContainsFunc(files, func(f agentconf.File) bool { return f.Path == older.Path }) && !tree.Tracks(ctx, older.Path) {
			files = append(files, older)
		}
	}
	return agentconf.Plan(files, true)
}

// applySettings makes changes, and keeps a file that it creates in a tree out of git's sight. It names the files.
func applySettings(tree worktree.Tree, changes []agentconf.Change, on bool) (names []string, err error) {
	names = []string{}
	for _, change := range changes {
		if err := change.Apply(); err != nil {
			return nil, err
		}
		name := change.Path
		if path, inside := tree.Within(change.Path); inside {
			name = path
		}
		names = append(names, name)
		owner, err := worktree.Find(filepath.Dir(change.Path))
		if err != nil || owner.Common != tree.Common || on && !change.Created {
			continue
		}
		if path, inside := owner.Within(change.Path); inside {
			if err := owner.Exclude(path, on); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}
