package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/githook"
	"example.org/commons/internal/agent/hook"
	"example.org/commons/internal/agent/shellmatch"
	"example.org/commons/internal/agent/worktree"
)

// gitPatience may be long, since git waits for its hooks.
const gitPatience = 10 * time.Second

var aGitHook = oneOf(githook.PreCommit, githook.PreReceive)

func preCommitCommand() *cobra.Command {
	cmd := command(githook.PreCommit, "Claim a commit's files, or refuse it if another principal has leased one", "commons repo hook pre-commit")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := hook.Open(cmd.Context())
		if errors.Is(err, credentials.ErrNone) {
			return nil
		}
		if err != nil {
			return err
		}
		tree, err := worktree.Find(".")
		if err != nil {
			return err
		}
		staged, err := tree.Staged(cmd.Context())
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), gitPatience)
		defer cancel()
		conflicts, err := s.ClaimEdited(ctx, tree, staged)
		if err != nil || len(conflicts) == 0 {
			return err
		}
		for _, c := range conflicts {
			notef(cmd, "%s is leased by %s until %s.", c.Path, c.Lease.Holder, when(c.Lease.ExpiresAt))
		}
		return api.Errorf(api.CodeForbidden, "the commit changes files that others have leased").
			WithHint("Leave them out with git restore --staged, or ask with: commons dm %s MESSAGE", conflicts[0].Lease.Holder)
	}
	return cmd
}

// protection is what pre-receive guards. It is fixed in the hook, since a pusher may choose the environment.
type protection struct {
	url, resource string
	refs          []string
}

func (p *protection) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.resource, "resource", "", "for pre-receive: ask the gate of the resource of this `NAME`")
	cmd.Flags().StringArrayVar(&p.refs, "ref", nil, "for pre-receive: protect this branch or `REF`, with * for any characters; may repeat (default all)")
	cmd.Flags().StringVar(&p.url, "url", "", "for pre-receive: the server's `URL`")
}

func (p *protection) covers(ref string) bool {
	return len(p.refs) == 0 || slices.ContainsFunc(p.refs, func(pattern string) bool {
		return shellmatch.Glob(pattern, ref) || shellmatch.Glob("refs/heads/"+pattern, ref) || shellmatch.Glob("refs/tags/"+pattern, ref)
	})
}

// pusherToken never looks in a file, which would be the host's and not the pusher's.
func pusherToken() string {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if token, ok := strings.CutPrefix(value, "commons-token="); ok && strings.HasPrefix(name, "GIT_PUSH_OPTION_") {
			return token
		}
	}
	return strings.TrimSpace(os.Getenv(credentials.EnvToken))
}

func preReceiveCommand() *cobra.Command {
	var p protection
	cmd := command(githook.PreReceive, "Ask the gate before a push to a protected ref", "commons repo hook pre-receive --url http://127.0.0.1:7420 --resource trunk --ref main")
	p.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := needs("resource", "url")(cmd, nil); err != nil {
			return err
		}
		updates, err := readText(cmd, "-")
		if err != nil {
			return err
		}
		for update := range strings.Lines(updates) {
			fields := strings.Fields(update)
			if len(fields) == 0 || !p.covers(fields[len(fields)-1]) {
				continue
			}
			ref, token := fields[len(fields)-1], pusherToken()
			if token == "" {
				return api.Errorf(api.CodeUnauthenticated, "%s is protected, and the push carries no token", ref).
					WithHint("Push with: git push -o commons-token=TOKEN")
			}
			c := newClient(cmd, p.url, token, client.WithRetries(1), client.WithTimeout(gitPatience))
			if _, err := client.Call(cmd.Context(), c, api.Gate, api.GateRequest{Resource: p.resource}); err != nil {
				return fault.Within(err, "%s is protected", ref)
			}
			break
		}
		return nil
	}
	return cmd
}

// hookFile is what install and uninstall report.
type hookFile struct {
	File string `json:"file"`
}

func gitHookPath(cmd *cobra.Command, name string) (kind, path string, err error) {
	if kind, err = aGitHook.parse(name); err != nil {
		return "", "", UsageError("HOOK %v; commons connect installs an agent's hooks", err)
	}
	path, err = githook.Path(cmd.Context(), ".", kind)
	return kind, path, err
}

func hookInstallCommand() *cobra.Command {
	var p protection
	cmd := command("install HOOK", "Add pre-commit or pre-receive to this repository's hooks",
		"commons repo hook install pre-commit", "commons repo hook install pre-receive --resource trunk --ref main")
	p.flags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, path, err := gitHookPath(cmd, args[0])
		if err != nil {
			return err
		}
		if kind == githook.PreCommit {
			path, err = installPreCommit(cmd)
		} else {
			err = p.install(cmd, path)
		}
		if err != nil {
			return err
		}
		return Print(cmd, hookFile{path}, "Installed in "+path)
	}
	return cmd
}

func (p *protection) install(cmd *cobra.Command, path string) error {
	line, err := p.prepare(cmd)
	if err != nil {
		return err
	}
	return githook.Install(path, line)
}

// prepare gives pre-receive's command line, and lets pushes carry a token.
func (p *protection) prepare(cmd *cobra.Command) ([]string, error) {
	if err := needs("resource")(cmd, nil); err != nil {
		return nil, err
	}
	self, err := os.Executable() // a push brings a PATH of its own
	if err != nil {
		return nil, err
	}
	if p.url == "" {
		c, err := connect(cmd)
		if err != nil {
			return nil, err
		}
		// A misspelt name would refuse every push.
		if _, err := client.Call(cmd.Context(), c, api.GetResource, api.ByName{Name: p.resource}); err != nil {
			return nil, err
		}
		p.url = c.URL()
	}
	if p.url, err = credentials.CleanURL(p.url); err != nil {
		return nil, UsageError("%v", err)
	}
	line := []string{self, "hook", githook.PreReceive, "--url", p.url, "--resource", p.resource}
	for _, ref := range p.refs {
		line = append(line, "--ref", ref)
	}
	_, err = worktree.Git(cmd.Context(), ".", "config", "receive.advertisePushOptions", "true")
	return line, err
}

func hookUninstallCommand() *cobra.Command {
	cmd := command("uninstall HOOK", "Take Commons out of one of this repository's hooks", "commons repo hook uninstall pre-commit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, path, err := gitHookPath(cmd, args[0])
		if err != nil {
			return err
		}
		if tree, treeErr := worktree.Find("."); kind == githook.PreCommit && treeErr == nil {
			path, err = githook.UninstallPreCommit(cmd.Context(), tree)
		} else {
			err = githook.Uninstall(path)
		}
		if err != nil {
			return err
		}
		return Print(cmd, hookFile{path}, "Commons is not in "+path)
	}
	return cmd
}
