package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/githook"
	"example.org/commons/internal/agent/localserver"
	"example.org/commons/internal/agent/worktree"
)

// undone is what an undo has done so far, and what init --undo reports.
type undone struct {
	Files    []string `json:"files"`
	Retired  []string `json:"retired"`
	Archived string   `json:"archived,omitempty"`
}

// disconnect is connect --undo. In a linked worktree it leaves the repository's other agents at their work.
func disconnect(cmd *cobra.Command, tree worktree.Tree, out connected) error {
	done := undone{Files: []string{}}
	if err := done.clearTree(tree, out.Client); err != nil {
		return err
	}
	trees := []worktree.Tree{tree}
	if !tree.Linked() {
		if err := done.clearRepo(tree, out.Client); err != nil {
			return err
		}
		if err := endConnection(cmd, tree, out.Client); err != nil {
			return err
		}
		trees = tree.All()
	}
	own, _ := connection.Stored(tree) // dismiss reports a damaged one
	if here, _ := connection.Places(tree); len(here) == 0 || tree.Linked() {
		if err := done.dismissAll(cmd, tree, slices.DeleteFunc(trees, hasOwnEntries)); err != nil {
			return err
		}
	}
	if out.Files = done.Files; slices.Contains(done.Retired, own.Name) {
		out.Name, out.URL, out.Identity = own.Name, own.URL, identityRetired
	}
	return display(cmd, out, func(s *screen, _ connected) {
		done.show(s)
		if repo, _ := connection.Load(tree); slices.Contains(repo.Clients(), out.Client) {
			s.notef("The repository stays connected, so %s would get a new agent here. To end that, run this in the main checkout, or: commons init --undo", out.Client)
		}
	})
}

func hasOwnEntries(tree worktree.Tree) bool {
	return slices.ContainsFunc(agentconf.Clients, func(name string) bool { return len(setupOf(name).InTree(tree.Root)) > 0 })
}

// takeOut is init --undo. The files come first, since they need no server.
func takeOut(cmd *cobra.Command, tree worktree.Tree) (err error) {
	done := undone{Files: []string{}, Retired: []string{}}
	for _, name := range agentconf.Clients {
		for _, each := range tree.All() {
			if err := done.clearTree(each, name); err != nil {
				return err
			}
		}
		if err := done.clearRepo(tree, name); err != nil {
			return err
		}
	}
	if path, err := githook.Path(cmd.Context(), tree.Root, githook.PreCommit); err == nil && githook.Installed(path) {
		done.Files = append(done.Files, path)
	}
	if _, err := githook.UninstallPreCommit(cmd.Context(), tree); err != nil {
		return err
	}
	for _, name := range agentconf.Clients {
		if err := endConnection(cmd, tree, name); err != nil {
			return err
		}
	}
	if err := done.dismissAll(cmd, tree, tree.All()); err != nil {
		return err
	}
	if done.Archived, err = archive(cmd, tree); err != nil {
		return err
	}
	return display(cmd, done, func(s *screen, done undone) {
		done.show(s)
		if local, err := localserver.Find(); err == nil && local.PID != 0 {
			s.notef("The server still runs, for all your repositories. Stop it with commons server stop; its log and data are in %s.", local.Dir)
		}
	})
}

func (u *undone) clear(tree worktree.Tree, files []agentconf.File) error {
	changes, err := agentconf.Plan(files, false)
	if err != nil {
		return fmt.Errorf("%w. Correct the file and run this again", err)
	}
	names, err := applySettings(tree, changes, false)
	u.Files = append(u.Files, names...)
	return err
}

// clearTree takes out the entries that a tree has of its own.
func (u *undone) clearTree(tree worktree.Tree, program string) error {
	return u.clear(tree, setupOf(program).InTree(tree.Root))
}

// clearRepo takes out a client's entries, but for those that another repository needs.
func (u *undone) clearRepo(tree worktree.Tree, program string) error {
	setup := setupOf(program)
	files, err := setup.Files(mainCheckout(tree))
	if err != nil {
		return err
	}
	repo, err := connection.Load(tree)
	if err != nil {
		return err
	}
	here, elsewhere := connection.Places(tree)
	if !slices.Contains(repo.Clients(), program) && !slices.ContainsFunc(here, func(p connection.Place) bool { return p.Client == program }) {
		return nil // an entry in the user's settings is then their own
	}
	for _, place := range slices.DeleteFunc(elsewhere, func(p connection.Place) bool { return p.Client != program }) {
		theirs, err := setup.Files(mainCheckout(place.Tree))
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(f agentconf.File) bool {
			return f.Shared && slices.ContainsFunc(theirs, func(t agentconf.File) bool { return t.Shared && t.Path == f.Path })
		})
	}
	return u.clear(tree, files)
}

// endConnection revokes a client's invite, and forgets it.
func endConnection(cmd *cobra.Command, tree worktree.Tree, program string) error {
	repo, err := connection.Load(tree)
	if err != nil {
		return err
	}
	invite, invited := repo.Invites[program]
	if parent, err := maker(cmd); invited && err == nil && parent.URL() == repo.URL {
		if err := endInvite(cmd, parent, invite, "Its repository was disconnected."); err != nil {
			return fault.Within(err, "the settings are undone, but the invite is not revoked, so run this again, or delete %s if its server is gone", connection.Dir(tree))
		}
	}
	delete(repo.Invites, program)
	if invited {
		if err := repo.Save(tree); err != nil {
			return err
		}
	}
	return connection.Note(program, tree, false)
}

func (u *undone) dismissAll(cmd *cobra.Command, repo worktree.Tree, trees []worktree.Tree) error {
	for _, tree := range trees {
		retired, err := dismiss(cmd, tree)
		if err != nil {
			return err
		}
		if retired.Name != "" {
			u.Retired = append(u.Retired, retired.Name)
		}
	}
	connection.Sweep(cmd.Context(), repo)
	connection.Tidy(repo)
	return nil
}

// archive archives the repository's resource, if it is on this machine's server and
// no other clone is connected. On a team's server it is also the others'.
func archive(cmd *cobra.Command, tree worktree.Tree) (resource string, err error) {
	local, err := localserver.Find()
	if err != nil {
		return "", err
	}
	c, noMaker := maker(cmd)
	if own := noMaker == nil && c.URL() == local.URL; !own {
		return "", nil
	}
	rules, err := repoRules(cmd, c, tree)
	if err != nil {
		return "", fault.Within(err, "all is undone but the repository's resource, so run this again")
	}
	_, elsewhere := connection.Places(tree)
	for _, r := range rules {
		onlyFiles := len(r.Match.Paths)+len(r.Match.Commands)+len(r.Match.Tools) == 0
		if !onlyFiles || slices.ContainsFunc(elsewhere, func(p connection.Place) bool { return p.Tree.Common != "" && p.Tree.Is(r.Match.Repo) }) {
			continue
		}
		_, err = client.Call(cmd.Context(), c, api.UpdateResource, api.ResourceRequest{Name: r.Resource, Archived: new(true)})
		return r.Resource, err
	}
	return "", nil
}

func (u *undone) show(s *screen) {
	if len(u.Files) > 0 {
		s.linef("Took Commons out of %s.", commas(u.Files))
	} else {
		s.linef("No file needed to change.")
	}
	for _, name := range u.Retired {
		s.linef("%s is retired.", name)
	}
	if u.Archived != "" {
		s.linef("The resource %s is archived.", u.Archived)
	}
}
