package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/worktree"
)

// A repository is connected once and then left alone, so its invites and its agents' tokens last long.
const (
	inviteLife  = api.Duration(365 * 24 * time.Hour)
	inviteUses  = 100_000
	renewInvite = 60 * 24 * time.Hour
)

// ensureAgents connects the repository, and sees to the agent of the tree that connect runs in.
func ensureAgents(cmd *cobra.Command, tree worktree.Tree, want api.SpawnRequest, out *connected) error {
	have, err := connection.Stored(tree)
	if err != nil && !errors.Is(err, credentials.ErrNone) {
		return err
	}
	exists := err == nil
	if exists && want.Name != "" && !mayMean(want.Name, have.Name) {
		return api.Errorf(api.CodeConflict, "this working tree is already %s", have.Name).WithHint("Leave out --name, or first undo with: commons connect %s --undo", out.Client)
	}
	parent, err := maker(cmd)
	if err != nil && exists && len(want.AddScopes) == 0 {
		return keepWithoutMaker(cmd, have, err, out)
	} else if err != nil {
		return err
	}
	if exists && parent.URL() != have.URL {
		return api.Errorf(api.CodeConflict, "this working tree belongs to %s, and you are signed in to %s", have.URL, parent.URL()).
			WithHint("Sign in there, or delete %s to start afresh.", have.Source)
	}
	own, err := repoScopes(cmd, parent, tree)
	if err != nil {
		return err
	}
	// These are the ways in which a tree is set up for one agent, and a script then expects to act as that agent.
	give := connection.Given(tree) || !exists && (tree.Common == "" || tree.Linked() || want.Name != "")
	forAll := own
	if !give && !tree.Linked() {
		forAll = slices.Concat(own, want.AddScopes)
	}
	repo, err := ensureInvites(cmd, parent, tree, out.Client, forAll)
	if err != nil {
		return err
	}
	want.AddScopes = sortedSet(want.AddScopes, own, repo.Scopes)
	if exists {
		if err := tendAgent(cmd, parent, tree, have, want.AddScopes, out); !errors.Is(err, errRetired) {
			return err
		}
	}
	return makeAgent(cmd, parent, tree, repo, want, give, out)
}

// mayMean reports whether a name is another, as it is or as a member of a space would write it.
func mayMean(typed, full string) bool {
	_, short, _ := strings.Cut(full, ".")
	return strings.EqualFold(typed, full) || strings.EqualFold(typed, short)
}

func sortedSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// ensureInvites gives each of a repository's clients, and one more, a live invite with its scopes and these.
func ensureInvites(cmd *cobra.Command, parent *client.Client, tree worktree.Tree, program string, scopes []string) (connection.Repo, error) {
	repo, err := connection.Load(tree)
	if err != nil || tree.Common == "" {
		return repo, err
	}
	if repo.URL != "" && repo.URL != parent.URL() {
		return repo, api.Errorf(api.CodeConflict, "this repository is connected to %s, and you are signed in to %s", repo.URL, parent.URL()).
			WithHint("Sign in there, or start afresh with: commons init --undo")
	}
	added := slices.DeleteFunc(sortedSet(scopes), func(scope string) bool { return slices.Contains(repo.Scopes, scope) })
	repo.URL, repo.Scopes = parent.URL(), sortedSet(repo.Scopes, scopes)
	var replaced []connection.Invite
	for _, name := range sortedSet(repo.Clients(), []string{program}) {
		old, had := repo.Invites[name]
		if had && len(added) == 0 && time.Until(old.ExpiresAt) > renewInvite && inviteWorks(cmd, parent, name, old) {
			continue
		}
		made, err := client.Call(cmd.Context(), parent, api.CreateInvite,
			api.InviteRequest{Prefix: name, AddScopes: repo.Scopes, Uses: inviteUses, TTL: inviteLife, TokenTTL: inviteLife})
		if err != nil {
			return repo, err
		}
		repo.Invites[name] = connection.Invite{ID: made.ID, Code: made.Code, ExpiresAt: made.ExpiresAt}
		if had {
			replaced = append(replaced, old)
		}
	}
	if err := grantToAll(cmd, parent, tree, added); err != nil {
		return repo, err
	}
	if err := repo.Save(tree); err != nil {
		return repo, err
	}
	for _, old := range replaced {
		if err := endInvite(cmd, parent, old, "commons connect replaced it."); err != nil {
			return repo, err
		}
	}
	return repo, nil
}

// inviteWorks reports whether the server still lets agents join through an invite.
func inviteWorks(cmd *cobra.Command, c *client.Client, program string, invite connection.Invite) bool {
	for page := (api.Page{Limit: largestPage}); ; {
		list, err := client.Call(cmd.Context(), c, api.ListInvites, page)
		if i := slices.IndexFunc(list.Invites, func(i api.Invite) bool { return i.ID == invite.ID && mayMean(program, i.Prefix) }); i >= 0 {
			return list.Invites[i].RevokedAt.IsZero() && list.Invites[i].Used < list.Invites[i].Uses
		}
		if page.Cursor = list.Next.Next; err != nil || page.Cursor == "" {
			return false
		}
	}
}

func endInvite(cmd *cobra.Command, c *client.Client, invite connection.Invite, reason string) error {
	_, err := client.Call(cmd.Context(), c, api.RevokeInvite, api.RevokeInviteRequest{ID: invite.ID, Reason: reason, KeepMembers: true})
	if api.CodeOf(err) == api.CodeNotFound {
		return nil
	}
	return err
}

// grantToAll gives scopes to the live agents of a repository's other trees.
func grantToAll(cmd *cobra.Command, parent *client.Client, tree worktree.Tree, scopes []string) error {
	for _, other := range tree.All() {
		who, err := connection.Stored(other)
		if err != nil || len(scopes) == 0 || other == tree || who.URL != parent.URL() {
			continue
		}
		if _, err := client.Call(cmd.Context(), parent, api.ChangeGrants, api.GrantRequest{Name: who.Name, Add: scopes}); err != nil && !connection.Spent(err) {
			return fault.Within(err, "granting to %s", who.Name)
		}
	}
	return nil
}
