package hook

import (
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/agent/worktree"
)

// ClaimEdited claims files that were changed with no hook before, and gives those that another principal has leased.
func (s *Session) ClaimEdited(ctx context.Context, tree worktree.Tree, paths []string) (all []api.PathConflict, err error) {
	for _, r := range RulesFor(tree, s.Rules(ctx)) {
		own := covered(r, paths)
		conflicts, err := s.conflicts(ctx, r, own)
		if err != nil {
			return nil, err
		}
		if r.Mode == api.ModeLease {
			s.claimAround(ctx, r, tree, own, conflicts)
		}
		all = append(all, conflicts...)
	}
	return all, nil
}

func (s *Session) conflicts(ctx context.Context, r api.Rule, paths []string) (all []api.PathConflict, err error) {
	for part := range slices.Chunk(paths, checkAtOnce) {
		found, err := ask(ctx, s, api.CheckPaths, api.CheckPathsRequest{Resource: r.Resource, Paths: part})
		if err != nil {
			return nil, err
		}
		all = append(all, found.Conflicts...)
	}
	return all, nil
}

// claimAround claims the free paths, up to one request's worth so that a sweeping commit stays quick.
// A refusal, as under a hold, cannot undo the change, and is passed over.
func (s *Session) claimAround(ctx context.Context, r api.Rule, tree worktree.Tree, paths []string, conflicts []api.PathConflict) {
	taken, asked := map[string]bool{}, map[string]bool{}
	for _, c := range conflicts {
		taken[c.Path] = true
		if !asked[c.Lease.Holder] {
			asked[c.Lease.Holder] = true
			_ = s.claim(ctx, r, tree, []string{c.Path}, alreadyEdited) // its refusal tells the holder
		}
	}
	free := slices.DeleteFunc(paths, func(path string) bool { return taken[path] })
	_ = s.claim(ctx, r, tree, free[:min(len(free), claimAtOnce)], alreadyEdited)
}
