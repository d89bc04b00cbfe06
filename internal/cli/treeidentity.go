package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/worktree"
)

// What connect did about a working tree's agent.
const (
	identityMade    = "made"
	identityRenewed = "renewed"
	identityKept    = "kept"
	identityRetired = "retired"
)

// renewWithin is longer than the notice that a sponsor gets of a token's end.
const renewWithin = 7 * 24 * time.Hour

var errRetired = errors.New("the agent is retired")

// maker is the one who sets a tree up, and so never the tree's own agent.
func maker(cmd *cobra.Command) (*client.Client, error) {
	found, err := credentials.Maker()
	if switchedOn(cmd, "me") {
		found, err = credentials.Saved()
	}
	if errors.Is(err, credentials.ErrNone) {
		err = api.Errorf(api.CodeUnauthenticated, "%v", err).
			WithHint("Start a server of your own with commons init, or sign in to one with: commons login URL")
	}
	return newClient(cmd, found.URL, found.Token), err
}

// keepWithoutMaker lets connect write settings for a live agent where nobody is signed in.
func keepWithoutMaker(cmd *cobra.Command, have credentials.Credential, noMaker error, out *connected) error {
	me, err := client.Call(cmd.Context(), newClient(cmd, have.URL, have.Token), api.Whoami, api.None{})
	if err != nil && api.CodeOf(err) != api.CodeUnauthenticated {
		return err
	}
	if time.Until(me.ExpiresAt) < renewWithin {
		return noMaker
	}
	out.Name, out.URL, out.Identity = have.Name, have.URL, identityKept
	return nil
}

// tendAgent renews an agent's token if it ends soon, and grants the scopes that it lacks.
func tendAgent(cmd *cobra.Command, parent *client.Client, tree worktree.Tree, have credentials.Credential, scopes []string, out *connected) error {
	out.Name, out.URL, out.Identity = have.Name, have.URL, identityKept
	me, err := client.Call(cmd.Context(), newClient(cmd, have.URL, have.Token), api.Whoami, api.None{})
	if api.CodeOf(err) == api.CodeUnauthenticated {
		p, err := client.Call(cmd.Context(), parent, api.GetPrincipal, api.ByName{Name: have.Name})
		if api.CodeOf(err) == api.CodeNotFound || p.State == api.Retired {
			return errRetired
		}
	} else if err != nil {
		return err
	}
	if time.Until(me.ExpiresAt) < renewWithin {
		request := api.TokenRequest{Name: have.Name}
		if !connection.Given(tree) {
			request.TTL = inviteLife
		}
		token, err := client.Call(cmd.Context(), parent, api.IssueToken, request)
		if err != nil {
			return err
		}
		have.Token, out.Identity = token.Token, identityRenewed
	}
	if err := connection.Renew(tree, have); err != nil {
		return err
	}
	if out.Granted = slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(me.Scopes, scope) }); len(out.Granted) == 0 {
		return nil
	}
	_, err = client.Call(cmd.Context(), parent, api.ChangeGrants, api.GrantRequest{Name: have.Name, Add: out.Granted})
	return err
}

// makeAgent gives a tree a new agent: with give one that the tree is given to, and otherwise one that joins as any tree's does.
func makeAgent(cmd *cobra.Command, parent *client.Client, tree worktree.Tree, repo connection.Repo, want api.SpawnRequest, give bool, out *connected) error {
	// What hooks knew was of another agent, and perhaps of another server.
	if err := connection.Forget(tree); err != nil {
		return err
	}
	if !give {
		who, err := repo.Join(cmd.Context(), tree, out.Client)
		if err != nil {
			return err
		}
		err = tendAgent(cmd, parent, tree, who, want.AddScopes, out)
		out.Identity, out.Granted = identityMade, want.AddScopes
		return err
	}
	var made api.Spawned
	spawn := func(name string) (err error) {
		want.Name = name
		made, err = client.Call(cmd.Context(), parent, api.Spawn, want)
		return err
	}
	var err error
	if want.Name != "" {
		err = spawn(want.Name)
	} else {
		err = connection.UnderFreeName(connection.NameFrom(out.Client, filepath.Base(tree.Root)), spawn)
	}
	if err != nil {
		return err
	}
	out.Name, out.URL, out.Identity, out.Granted = made.Name, parent.URL(), identityMade, want.AddScopes
	return connection.Give(tree, credentials.Credential{URL: parent.URL(), Name: made.Name, Token: made.Token})
}

// dismiss retires a tree's agent, which ends its claims, and then forgets it. It gives the agent if it was live.
func dismiss(cmd *cobra.Command, tree worktree.Tree) (retired credentials.Credential, err error) {
	const reason = "Its working tree was disconnected."
	have, err := connection.Stored(tree)
	if errors.Is(err, credentials.ErrNone) {
		return retired, connection.Forget(tree)
	} else if err != nil {
		return retired, err
	}
	err = connection.Retire(cmd.Context(), have, reason)
	if parent, makerErr := maker(cmd); err != nil && makerErr == nil && parent.URL() == have.URL {
		_, err = client.Call(cmd.Context(), parent, api.Retire, api.StandingRequest{Name: have.Name, Reason: reason})
	}
	if err == nil {
		retired = have
	} else if !connection.Spent(err) {
		return retired, fault.Within(err, "the settings are undone, but %s is not retired, so run this again, or delete %s if its server is gone", have.Name, have.Source)
	}
	return retired, connection.Forget(tree)
}
