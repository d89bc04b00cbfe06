package connection

import (
	"encoding/json"
	"os"
	"path/filepath"

	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// Some of a client's settings are the user's, and serve all of their repositories.
// The list of places says when the last of those has been disconnected.

func placesDir() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "commons", "connected"), err
}

// Place is a repository that is connected to a client, or a folder outside of git.
type Place struct {
	Client string
	Tree   worktree.Tree
}

func placeOf(client string, tree worktree.Tree) Place {
	if tree.Common != "" {
		tree.Root = tree.Home()
	}
	return Place{client, tree}
}

// Note adds a tree's repository to the places of a client, or with on false takes it off.
func Note(client string, tree worktree.Tree, on bool) error {
	dir, err := placesDir()
	if err != nil {
		return err
	}
	place := placeOf(client, tree)
	file := filepath.Join(dir, digest(client, place.Tree.Root))
	if on {
		return credentials.SaveJSON(file, place)
	}
	return os.RemoveAll(file)
}

// Places gives the noted places that still exist: those of a tree's repository, and all others.
func Places(tree worktree.Tree) (here, elsewhere []Place) {
	dir, err := placesDir()
	if err != nil {
		return nil, nil
	}
	entries, _ := os.ReadDir(dir) // there is none before the first connect
	for _, entry := range entries {
		var place Place
		if data, err := os.ReadFile(filepath.Join(dir, entry.Name())); err != nil || json.Unmarshal(data, &place) != nil {
			continue
		}
		if place == placeOf(place.Client, tree) {
			here = append(here, place)
		} else if _, err := os.Stat(place.Tree.Root); err == nil {
			elsewhere = append(elsewhere, place)
		}
	}
	return here, elsewhere
}
