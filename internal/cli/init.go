package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/githook"
	"example.org/commons/internal/agent/localserver"
	"example.org/commons/internal/agent/worktree"
)

// setUp is what init reports.
type setUp struct {
	URL      string `json:"url"`
	Started  bool   `json:"started"`
	Resource string `json:"resource"`
	Hook     string `json:"hook"`
}

func initCommand() *cobra.Command {
	cmd := command("init", "Set up this git repository, and a server if there is none", "commons init", "commons init --listen 127.0.0.1:7500", "commons init --undo")
	undo := cmd.Flags().Bool("undo", false, "take out all that init and connect put into this repository, and retire its agents")
	listen := cmd.Flags().String("listen", "", "start a new server on this `HOST:PORT` (default 127.0.0.1:7420)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		tree, err := worktree.Find(".")
		if err != nil {
			return api.Errorf(api.CodeInvalid, "%v", err).WithHint("Run this in a repository, or make one with: git init")
		}
		if *undo {
			return takeOut(cmd, tree)
		}
		var out setUp
		if out.Started, err = ensureServer(cmd, *listen); err != nil {
			return err
		}
		c, err := maker(cmd)
		if err != nil {
			return err
		}
		out.URL = c.URL()
		if out.Resource, err = register(cmd, c, tree); err != nil {
			return err
		}
		if out.Hook, err = installPreCommit(cmd); err != nil {
			return err
		}
		return display(cmd, out, showSetUp)
	}
	return cmd
}

func installPreCommit(cmd *cobra.Command) (path string, err error) {
	tree, err := worktree.Find(".")
	if err != nil {
		return "", err
	}
	return githook.InstallPreCommit(cmd.Context(), tree, []string{program(), "hook", githook.PreCommit})
}

func showSetUp(s *screen, out setUp) {
	s.linef("Commons is at %s%s.", out.URL, onlyIf(out.Started, ", in the background; see commons server show"))
	s.linef("This repository is the resource %s. Git's pre-commit hook now checks its leases.", out.Resource)
	s.heading("Next, connect your agents' program. Each worktree then gets an agent of its own:")
	s.linef("  commons connect claude      # or codex, gemini, cursor")
}

// ensureServer starts this machine's server and signs in to it, unless the caller has another.
func ensureServer(cmd *cobra.Command, listen string) (started bool, err error) {
	local, err := localserver.Find()
	if err != nil {
		return false, err
	}
	have, err := credentials.Maker()
	if err != nil && !errors.Is(err, credentials.ErrNone) {
		return false, err
	}
	signedIn := err == nil
	if signedIn && have.URL != local.URL {
		return false, nil
	}
	address, err := credentials.CleanURL(cmp.Or(os.Getenv(credentials.EnvURL), local.URL, "http://"+cmp.Or(listen, "127.0.0.1:7420")))
	if err != nil {
		return false, UsageError("%v", err)
	}
	if address != local.URL {
		// Another server is there, or is meant to be, and its operator's token is not ours to read.
		_, err := client.Call(cmd.Context(), newClient(cmd, address, "", client.WithRetries(0)), api.Whoami, api.None{})
		elsewhere := os.Getenv(credentials.EnvURL) != "" && (local.URL != "" || !strings.HasPrefix(address, "http://127.0.0.1:"))
		if api.CodeOf(err) == api.CodeUnauthenticated || elsewhere {
			return false, api.Errorf(api.CodeUnauthenticated, "you are not signed in to the server at %s", address).
				WithHint("Sign in with: commons login %s --token-file FILE", address)
		}
	}
	started = local.PID == 0
	listen = cmp.Or(listen, strings.TrimPrefix(address, "http://"))
	if err := local.Start(cmd.Context(), listen); err != nil {
		return started, err
	}
	if signedIn {
		return started, nil
	}
	token, err := os.ReadFile(filepath.Join(local.Data(), "operator.token"))
	if err != nil {
		return started, err
	}
	file, err := credentials.LoginFile()
	if err != nil {
		return started, err
	}
	return started, credentials.Save(file, credentials.Credential{URL: local.URL, Name: "operator", Token: strings.TrimSpace(string(token))})
}

// repoRules gives the rules of the resources that are made of a tree's files.
func repoRules(cmd *cobra.Command, c *client.Client, tree worktree.Tree) ([]api.Rule, error) {
	rules, err := client.Call(cmd.Context(), c, api.GetRules, api.None{})
	return slices.DeleteFunc(rules.Rules, func(r api.Rule) bool { return tree.Common == "" || !tree.Is(r.Match.Repo) }), err
}

// repoScopes lets an agent claim its repository's files. Resources that match
// more than files, or that need a proposal, are for their owners to grant.
func repoScopes(cmd *cobra.Command, c *client.Client, tree worktree.Tree) (scopes []string, err error) {
	rules, err := repoRules(cmd, c, tree)
	for _, r := range rules {
		if r.Mode != api.ModeProposal && len(r.Match.Commands)+len(r.Match.Tools) == 0 {
			scopes = append(scopes, "use:"+r.Resource)
		}
	}
	return scopes, err
}

func register(cmd *cobra.Command, c *client.Client, tree worktree.Tree) (resource string, err error) {
	rules, err := repoRules(cmd, c, tree)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(rules, func(r api.Rule) bool { return len(r.Match.Paths) == 0 }); i >= 0 {
		return rules[i].Resource, nil
	}
	in := api.ResourceRequest{
		Mode: api.ModeLease, Match: &api.Match{Repo: tree.Name(cmd.Context())},
		Description: new("A git repository. Your first edit of a file claims it, until your work is merged or you run: commons repo claim release"),
	}
	create := func(name string) error {
		in.Name = name
		// An earlier init --undo may have archived it.
		if old, err := client.Call(cmd.Context(), c, api.GetResource, api.ByName{Name: name}); err == nil && old.Archived && old.Match.Repo == in.Match.Repo {
			_, err = client.Call(cmd.Context(), c, api.UpdateResource, api.ResourceRequest{Name: name, Archived: new(false)})
			return err
		}
		_, err := client.Call(cmd.Context(), c, api.CreateResource, in)
		return err
	}
	name := connection.NameFrom(filepath.Base(tree.Home()))
	if err = connection.UnderFreeName(name, create); api.CodeOf(err) == api.CodeInvalid { // the folder's name is reserved, or leaves nothing
		err = connection.UnderFreeName(connection.NameFrom("repo", name), create)
	}
	if err != nil {
		return "", fault.Within(err, "registering the repository")
	}
	return in.Name, nil
}
