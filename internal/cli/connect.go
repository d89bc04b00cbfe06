package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/hook"
	"example.org/commons/internal/agent/worktree"
)

// connection is what connect reports.
type connection struct {
	Client string `json:"client"`
	Name   string `json:"name,omitempty"`
	URL    string `json:"url,omitempty"`
	// Identity is what became of it: made, renewed, kept or retired.
	Identity string   `json:"identity,omitempty"`
	Granted  []string `json:"granted,omitempty"`
	Files    []string `json:"files"`
}

// firstRun is what each client still asks of its user.
var firstRun = map[string]string{
	"claude": "Start claude here, and trust the folder when it asks.",
	"codex":  "Start codex here and trust the folder. It runs the hooks once you have trusted them with /hooks.",
	"gemini": "Start gemini here, and trust the folder when it asks.",
	"cursor": "Open this folder in Cursor, and enable commons in its MCP settings. Cursor gets no hook.",
}

func connectCommand() *cobra.Command {
	var want api.SpawnRequest
	cmd := command("connect CLIENT", "Set up this working tree for "+strings.Join(agentconf.Clients, ", "),
		"commons repo connect claude", "commons repo connect codex --name importer --add-scopes use:staging-db", "commons repo connect claude --undo")
	cmd.Flags().StringVar(&want.Name, "name", "", "the agent's `NAME` (default CLIENT-FOLDER)")
	namesFlag(cmd, &want.AddScopes, "add-scopes", "scopes beyond the usual ones")
	checksScopes(cmd, &want.AddScopes)
	undo := cmd.Flags().Bool("undo", false, "take the client's entries out again, and with the last client retire the identity")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		out := connection{Files: []string{}}
		if out.Client, err = oneOf(agentconf.Clients...).parse(args[0]); err != nil {
			return UsageError("CLIENT %v", err)
		}
		tree, err := worktree.Find(".")
		if errors.Is(err, worktree.ErrNone) {
			tree.Root = worktree.Real(".")
		} else if err != nil {
			return err
		}
		// First, so that a file that cannot be edited leaves no identity behind.
		changes, err := agentconf.Plan(tree.Root, out.Client, program(), !*undo)
		if err != nil {
			return err
		}
		if !*undo {
			want.Program = out.Client
			if err := ensureIdentity(cmd, tree, want, &out); err != nil {
				return err
			}
			if who, err := credentials.OfTree(tree.Root); err == nil {
				hook.As(who).Rules(cmd.Context()) // so that they are known if the server is down at the first call
			}
		}
		for _, change := range changes {
			if err := change.Apply(tree.Root); err != nil {
				return err
			}
			if tree.Common != "" && (change.Created || *undo) {
				if err := tree.Exclude(change.Path, !*undo); err != nil {
					return err
				}
			}
			out.Files = append(out.Files, change.Path)
		}
		if !*undo {
			return display(cmd, out, showConnected)
		}
		if len(agentconf.Connected(tree.Root)) == 0 {
			if err := dismiss(cmd, tree, &out); err != nil {
				return err
			}
		}
		return display(cmd, out, showDisconnected)
	}
	return cmd
}

// program names this binary for a settings file: by its name where that finds
// it, so that the entry survives an upgrade, and otherwise by its path.
func program() string {
	const name = "commons"
	self, err := os.Executable()
	if found, _ := exec.LookPath(name); err != nil || found != "" && worktree.Real(found) == worktree.Real(self) {
		return name
	}
	return self
}

func showConnected(s *screen, c connection) {
	s.linef("This working tree is %s, at %s.", c.Name, c.URL)
	if c.Identity == identityRenewed {
		s.linef("Its token has been renewed.")
	}
	if len(c.Granted) > 0 {
		s.linef("Granted %s.", strings.Join(c.Granted, " "))
	}
	if len(c.Files) > 0 {
		s.linef("Wrote %s.", commas(c.Files))
		s.linef("%s", firstRun[c.Client])
	} else if c.Identity == identityKept && len(c.Granted) == 0 {
		s.linef("Nothing needed to change.")
	}
	if c.Identity == identityMade {
		s.notef("Commands run here now act as %s. Add --me to act as yourself.", c.Name)
	}
	if os.Getenv(credentials.EnvToken) != "" {
		s.notef("%s comes before this identity. Unset it before you start %s.", credentials.EnvToken, c.Client)
	}
}

func showDisconnected(s *screen, c connection) {
	s.linef("Took Commons out of %s.", cmp.Or(commas(c.Files), "no file: "+c.Client+" was not connected here"))
	if c.Identity == identityRetired {
		s.linef("%s is retired.", c.Name)
	}
}
