package hook

import (
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/agent/worktree"
)

// branchRecord is the branch that the agent's label was last set to.
const branchRecord = "branch"

// labelBranch keeps the agent's branch label true to its tree. It looks only between turns, since that takes a run of git.
func (s *Session) labelBranch(ctx context.Context, e event) {
	between := slices.Contains([]string{"SessionStart", "UserPromptSubmit", "BeforeAgent", "Stop", "AfterAgent"}, e.Name)
	if !between || s.home == "" {
		return
	}
	branch, err := worktree.Git(ctx, s.home, "branch", "--show-current")
	if err != nil || branch == load[string](s.state, branchRecord) {
		return
	}
	if _, err := ask(ctx, s, api.SetLabels, api.LabelRequest{Branch: &branch}); err == nil {
		s.state.save(branchRecord, branch)
	}
}
