package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/githook"
	"example.org/commons/internal/agent/localserver"
	"example.org/commons/internal/agent/shellmatch"
	"example.org/commons/internal/agent/worktree"
)

// The results of one of doctor's checks.
const (
	checkOK     = "ok"
	checkFailed = "failed"
	checkLimit  = "limit" // not enforced, and not to be mended
)

type finding struct {
	Check  string `json:"check"`
	Result string `json:"result"`
	Detail string `json:"detail"`
	Mend   string `json:"mend,omitempty"`
}

// checkup is what doctor reports.
type checkup struct {
	Tree     string    `json:"tree"`
	Findings []finding `json:"findings"`
}

func (c *checkup) note(check, result, format string, args ...any) {
	c.Findings = append(c.Findings, finding{check, result, fmt.Sprintf(format, args...), ""})
}

func (c *checkup) fail(check, mend, format string, args ...any) {
	c.Findings = append(c.Findings, finding{check, checkFailed, fmt.Sprintf(format, args...), mend})
}

func doctorCommand() *cobra.Command {
	cmd := command("doctor", "Check what is enforced in this working tree, and say how to mend the rest", "commons doctor")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		tree, err := treeHere()
		if err != nil {
			return err
		}
		out := checkup{Tree: tree.Root}
		programs := out.connection(tree)
		live := len(programs) > 0 && out.agent(cmd, tree, programs[0])
		for _, program := range programs {
			out.program(cmd.Context(), tree, program, live)
		}
		out.preCommit(cmd.Context(), tree)
		if err := display(cmd, out, showCheckup); err != nil {
			return err
		}
		if slices.ContainsFunc(out.Findings, func(f finding) bool { return f.Result == checkFailed }) {
			return &exitError{status: exitFailed}
		}
		return nil
	}
	return cmd
}

// connection gives the programs that are meant to work in the tree.
func (c *checkup) connection(tree worktree.Tree) (programs []string) {
	const check = "connection"
	repo, err := connection.Load(tree)
	if err != nil {
		c.fail(check, "", "%v", err)
		return nil
	}
	here, _ := connection.Places(tree)
	for _, name := range agentconf.Clients {
		invite, invited := repo.Invites[name]
		if invited && time.Until(invite.ExpiresAt) < renewWithin {
			c.fail(check, "commons connect "+name, "New worktrees get no agent for %s after %s.", name, when(invite.ExpiresAt))
		}
		noted := tree.Common == "" && slices.ContainsFunc(here, func(p connection.Place) bool { return p.Client == name })
		if invited || noted || len(setupOf(name).InTree(tree.Root)) > 0 {
			programs = append(programs, name)
		}
	}
	if len(programs) == 0 {
		c.fail(check, "commons init && commons connect claude (or codex, gemini, cursor)", "No program is connected here, so nothing is enforced.")
		return nil
	}
	c.note(check, checkOK, "Connected to %s. Nothing is enforced in any other program.", commas(programs))
	return programs
}

// agent checks the tree's agent as a first use would make it, and reports whether the server knows it.
func (c *checkup) agent(cmd *cobra.Command, tree worktree.Tree, program string) (live bool) {
	const check = "agent"
	again := "commons connect " + program
	who, _, err := connection.Agent(cmd.Context(), program, tree.Root)
	if repo, _ := connection.Load(tree); api.CodeOf(err) == api.CodeUnavailable {
		c.fail("server", localserver.Remedy(repo.URL), "%s does not answer, so this tree has no agent yet.", repo.URL)
		return false
	} else if err != nil {
		c.fail(check, again, "%s", asProblem(err).Detail)
		return false
	}
	server := client.New(who.URL, who.Token, client.WithRetries(0), client.WithTimeout(gitPatience))
	me, err := client.Call(cmd.Context(), server, api.Whoami, api.None{})
	if code := api.CodeOf(err); err != nil && (code == "" || code == api.CodeUnavailable) {
		c.fail("server", localserver.Remedy(who.URL), "%s does not answer, so the hooks deny all that fits the last rules they saw.", who.URL)
		return false
	}
	c.note("server", checkOK, "%s answers.", who.URL)
	switch {
	case err != nil:
		c.fail(check, again, "The token in %s does not work: %s", who.Source, asProblem(err).Detail)
		return false
	case me.State != api.Active:
		c.fail(check, "commons principal reinstate "+me.Name, "%s is %s.", me.Name, me.State)
	case time.Until(me.ExpiresAt) < renewWithin:
		c.fail(check, again, "The token of %s ends at %s.", me.Name, when(me.ExpiresAt))
	case who.Source == credentials.EnvToken:
		c.note(check, checkOK, "%s is set, so programs and your own commands act as %s.", credentials.EnvToken, me.Name)
	case connection.Given(tree):
		c.note(check, checkOK, "This tree is given to %s, so your own commands here act as it too, without --me.", me.Name)
	default:
		c.note(check, checkOK, "Programs act as %s here, and your own commands as you.", me.Name)
	}
	c.rules(cmd, server, tree, me, again)
	return true
}

func (c *checkup) rules(cmd *cobra.Command, server *client.Client, tree worktree.Tree, me api.Identity, again string) {
	rules, err := client.Call(cmd.Context(), server, api.GetRules, api.None{})
	if err != nil {
		c.fail("rules", "", "%s", asProblem(err).Detail)
		return
	}
	var gated, claimed []string
	for _, r := range rules.Rules {
		if patterns := slices.Concat(r.Match.Commands, r.Match.Tools); len(patterns) > 0 {
			gated = append(gated, fmt.Sprintf("%s (%s)", r.Resource, brief(commas(patterns))))
		}
		if tree.Common != "" && r.Match.Repo != "" && tree.Is(r.Match.Repo) {
			claimed = append(claimed, r.Resource)
		}
	}
	lacks := slices.IndexFunc(claimed, func(name string) bool {
		return !slices.ContainsFunc(me.Scopes, func(scope string) bool { return scope == "admin" || shellmatch.Glob(scope, "use:"+name) })
	})
	switch {
	case tree.Common == "":
		c.note("edits", checkLimit, "Outside of git, edits claim nothing.")
	case len(claimed) == 0:
		c.fail("edits", "commons init && "+again, "This repository is no resource, so edits claim nothing.")
	case lacks == 0 && len(claimed) == 1:
		c.fail("edits", again+" --add-scopes use:"+claimed[0], "%s may not use %s, so its edits are denied.", me.Name, claimed[0])
	default:
		c.note("edits", checkOK, "Edits go through %s.", commas(claimed))
	}
	const most = 10
	if len(gated) > most {
		gated = append(gated[:most], fmt.Sprintf("and %d more", len(gated)-most))
	}
	if len(gated) == 0 {
		c.note("commands", checkLimit, "No command or tool is gated. Gate one with: commons resource create NAME --match-command 'psql *'")
		return
	}
	c.note("commands", checkOK, "Gated: %s.", commas(gated))
	c.note("commands", checkLimit, "A command inside a script or a makefile is not seen.")
}

func (c *checkup) preCommit(ctx context.Context, tree worktree.Tree) {
	if tree.Common == "" {
		return
	}
	path, err := githook.Path(ctx, tree.Root, githook.PreCommit)
	if err != nil {
		c.fail(githook.PreCommit, "", "%v", err)
		return
	}
	if !githook.Runs(path, []string{program(), "hook", githook.PreCommit}) {
		c.fail(githook.PreCommit, "commons init", "%s does not run this commons, so commits may go unchecked.", path)
		return
	}
	c.note(githook.PreCommit, checkOK, "Git checks an agent's commits against the claims.")
}

func showCheckup(s *screen, out checkup) {
	s.linef("In %s:", out.Tree)
	for _, f := range out.Findings {
		s.linef("%-6s  %-10s  %s", f.Result, f.Check, f.Detail)
		if f.Mend != "" {
			s.linef("%-6s  %-10s  To mend: %s", "", "", f.Mend)
		}
	}
}
