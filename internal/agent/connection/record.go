package connection

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// An agent's record is a folder that outlives its tree, so that the agent can
// then be retired. The tree names it in a marker, which git deletes with the tree.
// A new tree at an old one's path therefore gets a new agent.
const (
	markerFile   = "commons-agent"
	identityFile = "identity.json"
	treeFile     = "tree" // the tree's git folder, from the shared one
)

func agentsDir(tree worktree.Tree) string { return filepath.Join(Dir(tree), "agents") }

func marker(gitDir string) string {
	data, _ := os.ReadFile(filepath.Join(gitDir, markerFile)) // a tree without one has no agent
	if name := string(data); name == filepath.Base(name) && filepath.IsLocal(name) {
		return name
	}
	return ""
}

// Records gives the folder of each agent of a tree's repository.
func Records(tree worktree.Tree) (dirs []string) {
	entries, _ := os.ReadDir(agentsDir(tree))
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(agentsDir(tree), entry.Name()))
	}
	return dirs
}

// AgentIn gives the agent of a record.
func AgentIn(record string) (credentials.Credential, error) {
	return credentials.Read(filepath.Join(record, identityFile))
}

func recorded(tree worktree.Tree) (credentials.Credential, error) {
	if tree.Common == "" {
		return credentials.Credential{}, credentials.ErrNone
	}
	name := marker(tree.GitDir())
	if name == "" {
		return credentials.Credential{}, credentials.ErrNone
	}
	return AgentIn(filepath.Join(agentsDir(tree), name))
}

// record stores a tree's agent. The marker comes first, or the record would pass for a removed tree's.
func record(tree worktree.Tree, who credentials.Credential) error {
	name := cmp.Or(marker(tree.GitDir()), rand.Text())
	dir := filepath.Join(agentsDir(tree), name)
	gitDir, err := filepath.Rel(tree.Common, tree.GitDir())
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(tree.GitDir(), markerFile), []byte(name), 0o600); err != nil {
		return err
	}
	if err := credentials.Save(filepath.Join(dir, identityFile), who); err != nil {
		return err
	}
	return credentials.SaveJSON(filepath.Join(dir, treeFile), gitDir)
}

// Stored gives the agent that a tree has, and makes none.
func Stored(tree worktree.Tree) (credentials.Credential, error) {
	who, err := credentials.OfTree(tree.Root)
	if errors.Is(err, credentials.ErrNone) {
		return recorded(tree)
	}
	return who, err
}

// Given reports whether a tree was given to its agent, so that a person's commands there act as it too.
func Given(tree worktree.Tree) bool {
	_, err := credentials.OfTree(tree.Root)
	return !errors.Is(err, credentials.ErrNone)
}

// Give gives a tree to an agent. The folder ignores itself before a token is in it.
func Give(tree worktree.Tree, who credentials.Credential) error {
	file := filepath.Join(tree.Root, credentials.TreeFile)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	if err := credentials.Save(file, who); err != nil {
		return err
	}
	return adopt(tree, who)
}

// adopt keeps a record of a linked tree that was given to its agent, whose token would go with the tree.
func adopt(tree worktree.Tree, who credentials.Credential) error {
	if have, _ := recorded(tree); have.Token == who.Token || !tree.Linked() {
		return nil
	}
	return record(tree, who)
}

// Renew replaces the token of a tree's agent.
func Renew(tree worktree.Tree, who credentials.Credential) error {
	if Given(tree) {
		return Give(tree, who)
	}
	return record(tree, who)
}

// Forget deletes a tree's agent's token, and what its hooks knew.
func Forget(tree worktree.Tree) error {
	own := filepath.Join(tree.Root, filepath.Dir(credentials.TreeFile))
	paths := []string{filepath.Join(tree.Root, credentials.TreeFile), filepath.Join(own, credentials.HookState)}
	if tree.Common != "" && marker(tree.GitDir()) != "" {
		paths = append(paths, filepath.Join(agentsDir(tree), marker(tree.GitDir())), filepath.Join(tree.GitDir(), markerFile))
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	if left, _ := os.ReadDir(own); len(left) == 1 && left[0].Name() == ".gitignore" {
		return os.RemoveAll(own)
	}
	return nil
}
