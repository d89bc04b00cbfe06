package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/agent/worktree"
)

// As many paths as one request takes.
const (
	claimAtOnce = 200
	checkAtOnce = 2000
)

// claimed is a file that a hook has claimed. Each has a record of its own, since hooks run side by side.
type claimed struct {
	Resource string
	Tree     worktree.Tree
	Path     string
	Lease    int64
	Before   string // the file's stamp before the edit, or "" if that came first
}

func (c claimed) record() string { return "claim-" + digest(c.Resource, c.Tree.Root, c.Path) }

func (c claimed) stamp() string { return stamp(filepath.Join(c.Tree.Root, c.Path)) }

// stamp changes when one of the files does.
func stamp(files ...string) string {
	var b strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprint(&b, info.ModTime().UnixNano(), info.Size())
		}
		b.WriteByte(';')
	}
	return b.String()
}

// moment says when a file is claimed.
type moment int

const (
	toBeEdited moment = iota
	alreadyEdited
)

func (s *Session) claim(ctx context.Context, r api.Rule, tree worktree.Tree, paths []string, when moment) error {
	for part := range slices.Chunk(paths, claimAtOnce) {
		got, err := ask(ctx, s, api.Claim, api.ClaimRequest{Resource: r.Resource, Paths: part})
		if err != nil {
			return fmt.Errorf("this call edits %s in %s: %w", strings.Join(part[:min(len(part), 5)], ", "), r.Resource, err)
		}
		if r.Mode != api.ModeLease {
			continue
		}
		for _, path := range part {
			c := claimed{Resource: r.Resource, Tree: tree, Path: path}
			if i := slices.IndexFunc(got.Leases, func(l api.Lease) bool { return slices.Contains(l.Paths, path) }); i >= 0 {
				c.Lease = got.Leases[i].ID
			}
			if when == toBeEdited {
				c.Before = c.stamp()
			}
			if earlier := load[claimed](s.state, c.record()); earlier.Path == "" || earlier.Lease != c.Lease {
				s.fresh = append(s.fresh, c)
			}
			s.state.save(c.record(), c)
		}
	}
	return nil
}

// TendClaims keeps the claims in step with the tree. It denies nothing, and leaves its warnings for the news.
func (s *Session) TendClaims(ctx context.Context) {
	s.claimShellEdits(ctx)
	s.warnOfUnmerged(ctx)
	s.releaseMerged(ctx)
}

// releaseMerged gives up the claims whose work has reached the trunk. It runs
// git only when a trunk has moved. What fails is tried again by the next hook.
func (s *Session) releaseMerged(ctx context.Context) {
	type place struct {
		resource string
		tree     worktree.Tree
	}
	edited := map[place][]string{}
	for _, record := range s.state.list("claim-") {
		// A file that is as it was is still to be edited, perhaps once a person agrees.
		if c := load[claimed](s.state, record); c.Path != "" && c.stamp() != c.Before {
			edited[place{c.Resource, c.Tree}] = append(edited[place{c.Resource, c.Tree}], c.Path)
		}
	}
	for at, paths := range edited {
		record, now := "trunk-"+digest(at.resource, at.tree.Root), stamp(at.tree.TrunkFiles()...)
		if s.down != nil || load[string](s.state, record) == now {
			continue
		}
		merged, err := at.tree.Merged(ctx, paths)
		if len(merged) > 0 {
			_, err = ask(ctx, s, api.ReleaseClaims, api.ReleaseClaimsRequest{Resource: at.resource, Paths: merged})
		}
		if err != nil {
			continue
		}
		for _, path := range merged {
			s.state.remove(claimed{Resource: at.resource, Tree: at.tree, Path: path}.record())
		}
		s.state.save(record, now)
	}
}
