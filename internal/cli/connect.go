package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/hook"
	"example.org/commons/internal/agent/worktree"
)

// connected is what connect reports.
type connected struct {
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
	"claude": "Start claude, and trust the folder when it asks.",
	"codex":  "Start codex, and trust the folder when it asks.",
	"gemini": "Start gemini, and trust the folder when it asks.",
	"cursor": "Open a working tree in Cursor, and enable commons in its MCP settings.",
}

func connectCommand() *cobra.Command {
	var want api.SpawnRequest
	cmd := command("connect CLIENT", "Connect this repository's worktrees to "+strings.Join(agentconf.Clients, ", "),
		"commons connect claude", "commons connect codex --add-scopes use:staging-db", "commons connect claude --undo")
	cmd.Flags().StringVar(&want.Name, "name", "", "give this working tree to an agent of this `NAME` (default CLIENT-FOLDER)")
	namesFlag(cmd, &want.AddScopes, "add-scopes", "scopes beyond the usual ones; in a linked worktree, for its agent alone")
	checksScopes(cmd, &want.AddScopes)
	undo := cmd.Flags().Bool("undo", false, "disconnect the client, and with the last one retire the agents; in a linked worktree, only retire its agent")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		out := connected{Files: []string{}}
		if out.Client, err = oneOf(agentconf.Clients...).parse(args[0]); err != nil {
			return UsageError("CLIENT %v", err)
		}
		tree, err := treeHere()
		if err != nil {
			return err
		}
		if *undo {
			return disconnect(cmd, tree, out)
		}
		// First, so that a file that cannot be edited leaves no agent behind.
		changes, err := plannedSettings(cmd.Context(), tree, out.Client)
		if err != nil {
			return fmt.Errorf("%w. Nothing was changed; correct the file and run this again", err)
		}
		want.Program = out.Client
		if err := ensureAgents(cmd, tree, want, &out); err != nil {
			return err
		}
		if who, err := connection.Stored(tree); err == nil {
			hook.As(who).Rules(cmd.Context()) // so that they are known if the server is down at the first call
		}
		if err := connection.Note(out.Client, tree, true); err != nil {
			return err
		}
		if out.Files, err = applySettings(tree, changes, true); err != nil {
			return err
		}
		return display(cmd, out, func(s *screen, out connected) { showConnected(s, out, tree) })
	}
	return cmd
}

// treeHere takes a folder outside of git for a tree of no repository.
func treeHere() (worktree.Tree, error) {
	tree, err := worktree.Find(".")
	if errors.Is(err, worktree.ErrNone) {
		return worktree.Tree{Root: worktree.Real(".")}, nil
	}
	return tree, err
}

func showConnected(s *screen, c connected, tree worktree.Tree) {
	s.linef("This working tree's agent is %s, at %s.", c.Name, c.URL)
	if c.Identity == identityRenewed {
		s.linef("Its token has been renewed.")
	}
	if len(c.Granted) > 0 {
		s.linef("Granted %s.", strings.Join(c.Granted, " "))
	}
	if len(c.Files) > 0 {
		s.linef("Wrote %s.", commas(c.Files))
		if tree.Common != "" {
			s.linef("Each other worktree gets an agent of its own when %s first runs there.", c.Client)
		}
		s.linef("%s Check the set-up with: commons doctor", firstRun[c.Client])
		for _, limit := range agentconf.Limits(c.Client) {
			s.notef("%s", limit)
		}
	} else if c.Identity == identityKept && len(c.Granted) == 0 {
		s.linef("Nothing needed to change.")
	}
	for _, obstacle := range setupOf(c.Client).Obstacles(tree.Root) {
		s.notef("%s %s", obstacle.What, obstacle.Mend)
	}
	if c.Identity == identityMade && connection.Given(tree) {
		s.notef("This tree is given to its agent: your commands here also act as %s. Add --me to act as yourself.", c.Name)
	}
	if os.Getenv(credentials.EnvToken) != "" {
		s.notef("%s comes before this identity. Unset it before you start %s.", credentials.EnvToken, c.Client)
	}
}
