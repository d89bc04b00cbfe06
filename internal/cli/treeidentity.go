package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/worktree"
)

// What connect did about a working tree's identity.
const (
	identityMade    = "made"
	identityRenewed = "renewed"
	identityKept    = "kept"
	identityRetired = "retired"
)

// renewWithin is longer than the notice that a sponsor gets of a token's end.
const renewWithin = 7 * 24 * time.Hour

// maker is the one who sets a tree up, and so never the tree's own identity.
func maker(cmd *cobra.Command) (*client.Client, error) {
	found, err := credentials.Maker()
	if switchedOn(cmd, "me") {
		found, err = credentials.Saved()
	}
	if errors.Is(err, credentials.ErrNone) {
		err = api.Errorf(api.CodeUnauthenticated, "%v", err).
			WithHint("Start a server of your own with commons repo init, or sign in to one with: commons login URL")
	}
	return newClient(cmd, found.URL, found.Token), err
}

// ensureIdentity sees to it that the tree has a live identity with the scopes that it needs.
func ensureIdentity(cmd *cobra.Command, tree worktree.Tree, want api.SpawnRequest, out *connection) error {
	have, err := credentials.OfTree(tree.Root)
	if errors.Is(err, credentials.ErrNone) {
		return makeIdentity(cmd, tree, want, out)
	} else if err != nil {
		return err
	}
	if want.Name != "" && !strings.EqualFold(want.Name, have.Name) {
		return api.Errorf(api.CodeConflict, "this working tree is already %s", have.Name).WithHint("Leave out --name, or first undo with: commons repo connect %s --undo", out.Client)
	}
	out.Name, out.URL, out.Identity = have.Name, have.URL, identityKept
	me, err := client.Call(cmd.Context(), newClient(cmd, have.URL, have.Token), api.Whoami, api.None{})
	dead := api.CodeOf(err) == api.CodeUnauthenticated
	if err != nil && !dead {
		return err
	}
	parent, err := maker(cmd)
	if err == nil && parent.URL() != have.URL {
		err = api.Errorf(api.CodeConflict, "this working tree belongs to %s, and you are signed in to %s", have.URL, parent.URL()).
			WithHint("Sign in there, or delete %s to start afresh.", credentials.TreeFile)
	}
	expiring := time.Until(me.ExpiresAt) < renewWithin
	if err != nil && (expiring || len(want.AddScopes) > 0) {
		return err
	} else if err != nil {
		return nil //nolint:nilerr // There is nothing for a maker to do.
	}
	if dead {
		p, err := client.Call(cmd.Context(), parent, api.GetPrincipal, api.ByName{Name: have.Name})
		if api.CodeOf(err) == api.CodeNotFound || p.State == api.Retired {
			return makeIdentity(cmd, tree, want, out)
		}
	}
	if expiring {
		token, err := client.Call(cmd.Context(), parent, api.IssueToken, api.TokenRequest{Name: have.Name})
		if err != nil {
			return err
		}
		have.Token, out.Identity = token.Token, identityRenewed
		if err := saveIdentity(tree, have); err != nil {
			return err
		}
	}
	own, err := repoScopes(cmd, parent, tree)
	if err != nil {
		return err
	}
	want.AddScopes = append(want.AddScopes, own...)
	if out.Granted = slices.DeleteFunc(want.AddScopes, func(scope string) bool { return slices.Contains(me.Scopes, scope) }); len(out.Granted) > 0 {
		_, err = client.Call(cmd.Context(), parent, api.ChangeGrants, api.GrantRequest{Name: have.Name, Add: out.Granted})
	}
	return err
}

var notInName = regexp.MustCompile(`[^a-z0-9._-]+`)

// nameFrom makes a name of a folder's, with room for a number after it.
func nameFrom(words ...string) string {
	name := notInName.ReplaceAllString(strings.ToLower(strings.Join(words, "-")), "-")
	return strings.Trim(name[:min(len(name), 55)], "._-")
}

// underFreeName calls create with name, and with a number after it while that is taken.
func underFreeName(name string, create func(name string) error) error {
	const most = 1000
	err := create(name)
	for n := 2; api.CodeOf(err) == api.CodeNameTaken && n < most; n++ {
		err = create(fmt.Sprintf("%s-%d", name, n))
	}
	return err
}

func makeIdentity(cmd *cobra.Command, tree worktree.Tree, want api.SpawnRequest, out *connection) error {
	parent, err := maker(cmd)
	if err != nil {
		return err
	}
	own, err := repoScopes(cmd, parent, tree)
	if err != nil {
		return err
	}
	want.AddScopes = append(want.AddScopes, own...)
	// What hooks knew was of another agent, and perhaps of another server.
	if err := os.RemoveAll(filepath.Join(tree.Root, filepath.Dir(credentials.TreeFile), credentials.HookState)); err != nil {
		return err
	}
	var made api.Spawned
	spawn := func(name string) (err error) {
		want.Name = name
		made, err = client.Call(cmd.Context(), parent, api.Spawn, want)
		return err
	}
	if want.Name != "" {
		err = spawn(want.Name)
	} else {
		err = underFreeName(nameFrom(out.Client, filepath.Base(tree.Root)), spawn)
	}
	if err != nil {
		return err
	}
	out.Name, out.URL, out.Identity, out.Granted = made.Name, parent.URL(), identityMade, want.AddScopes
	return saveIdentity(tree, credentials.Credential{URL: parent.URL(), Name: made.Name, Token: made.Token})
}

// saveIdentity has the folder ignore itself before a token is in it.
func saveIdentity(tree worktree.Tree, c credentials.Credential) error {
	file := filepath.Join(tree.Root, credentials.TreeFile)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	return credentials.Save(file, c)
}

// dismiss retires the tree's identity, which ends its claims, and then forgets it.
func dismiss(cmd *cobra.Command, tree worktree.Tree, out *connection) error {
	have, err := credentials.OfTree(tree.Root)
	if errors.Is(err, credentials.ErrNone) {
		return nil
	} else if err != nil {
		return err
	}
	request := api.StandingRequest{Name: have.Name, Reason: "Its working tree was disconnected."}
	_, err = client.Call(cmd.Context(), newClient(cmd, have.URL, have.Token), api.Retire, request)
	if parent, makerErr := maker(cmd); err != nil && makerErr == nil && parent.URL() == have.URL {
		_, err = client.Call(cmd.Context(), parent, api.Retire, request)
	}
	switch api.CodeOf(err) {
	case api.CodeUnauthenticated, api.CodeNotFound, api.CodeConflict: // its token is of no use to anyone
	default:
		if err != nil {
			return fault.Within(err, "the settings are undone, but %s is not retired, so run this again", have.Name)
		}
		out.Name, out.URL, out.Identity = have.Name, have.URL, identityRetired
	}
	dir := filepath.Dir(have.Source)
	if err := os.Remove(have.Source); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(dir, credentials.HookState)); err != nil {
		return err
	}
	left, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(left) == 1 && left[0].Name() == ".gitignore" {
		return os.RemoveAll(dir)
	}
	return nil
}
