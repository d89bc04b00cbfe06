package connection

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// sweepPatience leaves a hook most of its time when the server hangs.
const sweepPatience = 500 * time.Millisecond

// Retire retires an agent with its own token, which ends its claims.
func Retire(ctx context.Context, who credentials.Credential, reason string) error {
	_, err := client.Call(ctx, client.New(who.URL, who.Token, client.WithRetries(0)), api.Retire, api.StandingRequest{Name: who.Name, Reason: reason})
	return err
}

// Spent reports whether a failure to retire an agent means that its token is of no use to anyone.
func Spent(err error) bool {
	return slices.Contains([]api.Code{api.CodeUnauthenticated, api.CodeNotFound, api.CodeConflict}, api.CodeOf(err))
}

// Sweep retires the agents of a repository's removed trees. Git has no hook for a
// removal, so whatever runs next in the repository does this. What fails is left for the next.
func Sweep(ctx context.Context, tree worktree.Tree) {
	ctx, cancel := context.WithTimeout(ctx, sweepPatience)
	defer cancel()
	own := marker(tree.GitDir())
	for _, dir := range Records(tree) {
		if filepath.Base(dir) == own || !orphaned(tree, dir) {
			continue
		}
		who, err := AgentIn(dir)
		if err != nil {
			continue
		}
		if err := Retire(ctx, who, "Its working tree was removed."); err == nil || Spent(err) {
			_ = os.RemoveAll(dir)
		}
	}
}

func orphaned(tree worktree.Tree, record string) bool {
	var gitDir string
	if data, err := os.ReadFile(filepath.Join(record, treeFile)); err != nil || json.Unmarshal(data, &gitDir) != nil || gitDir == "." {
		return false
	}
	gitDir = filepath.Join(tree.Common, gitDir)
	return marker(gitDir) != filepath.Base(record) || worktree.Removed(gitDir)
}
