// Package connection keeps what commons connect leaves in a repository, gives
// each of its working trees an agent, and says who a command acts as. Agents join
// through an invite, so nothing here needs the person's sign-in to make one. It
// starts no process, since every hook comes here.
package connection

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// Repo is a repository's connection. One that was never connected has no invites.
type Repo struct {
	URL string `json:"url"`
	// Scopes are what its agents get beyond the usual ones.
	Scopes []string `json:"scopes,omitempty"`
	// Invites has one for each client that is connected.
	Invites map[string]Invite `json:"invites"`
}

// Invite is how the agents of one client join.
type Invite struct {
	ID        int64     `json:"id"`
	Code      string    `json:"code"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Dir is Commons's folder inside git's, which all trees share and no clone copies.
func Dir(tree worktree.Tree) string { return filepath.Join(tree.Common, "commons") }

func repoFile(tree worktree.Tree) string { return filepath.Join(Dir(tree), "connection.json") }

// Load gives the connection of a tree's repository.
func Load(tree worktree.Tree) (Repo, error) {
	repo := Repo{Invites: map[string]Invite{}}
	if tree.Common == "" {
		return repo, nil
	}
	data, err := os.ReadFile(repoFile(tree))
	if errors.Is(err, fs.ErrNotExist) {
		return repo, nil
	} else if err != nil {
		return repo, err
	}
	if json.Unmarshal(data, &repo) != nil || repo.URL == "" || repo.Invites == nil {
		return Repo{}, fmt.Errorf("%s is damaged; delete it, and run commons connect again", repoFile(tree))
	}
	return repo, nil
}

// Clients are the programs that are connected.
func (r Repo) Clients() []string { return slices.Sorted(maps.Keys(r.Invites)) }

// Save stores the connection, or removes one that has no client left.
func (r Repo) Save(tree worktree.Tree) error {
	if len(r.Invites) > 0 {
		return credentials.SaveJSON(repoFile(tree), r)
	}
	return os.RemoveAll(repoFile(tree))
}

// Tidy removes the folder of a repository that has neither a connection nor an agent.
func Tidy(tree worktree.Tree) {
	if _, err := os.Stat(repoFile(tree)); tree.Common == "" || err == nil {
		return
	}
	_ = os.Remove(lockFile(tree))
	_ = os.Remove(agentsDir(tree)) // only if it is empty
	_ = os.Remove(Dir(tree))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}
