package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os/exec"
	"strings"

	"example.org/commons/internal/agent/agentconf"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/worktree"
)

// program checks one client's settings, and then runs what they name as the client would.
func (c *checkup) program(ctx context.Context, tree worktree.Tree, name string, live bool) {
	setup, again := setupOf(name), "commons connect "+name
	changes, err := plannedSettings(ctx, tree, name)
	if err != nil {
		c.fail(name, "Correct the file, and run: "+again, "%v", err)
	}
	for _, change := range changes {
		c.fail(name, again, "%s does not have the entries for this commons, %s.", change.Path, setup.Program)
	}
	obstacles := setup.Obstacles(cmp.Or(mainCheckout(tree), tree.Root), tree.Root, worktree.Real("."))
	for _, obstacle := range obstacles {
		c.fail(name, obstacle.Mend, "%s", obstacle.What)
	}
	if live && err == nil && len(changes) == 0 {
		c.tools(ctx, setup)
		if name != "cursor" && len(obstacles) == 0 {
			c.hook(ctx, tree, setup)
		}
	}
	for _, limit := range agentconf.Limits(name) {
		c.note(name, checkLimit, "%s", limit)
	}
}

// hook sends a call that every working hook denies, and that changes nothing on the server.
func (c *checkup) hook(ctx context.Context, tree worktree.Tree, setup agentconf.Setup) {
	out, err := answerOf(ctx, []string{setup.Program, "hook", setup.Client}, `{"tool_name":"Bash","tool_input":{"command":"commons status --me"}}`)
	if err != nil || !strings.Contains(out, "--me acts as the person") {
		c.fail(setup.Client, "commons connect "+setup.Client, "The hook did not deny a test call as it should: %s", brief(out))
		return
	}
	used := "The program has not called it in this tree yet."
	if last := connection.LastRun(setup.Client, tree); !last.IsZero() {
		used = "The program's last session here called it at " + when(last) + "."
	}
	c.note(setup.Client, checkOK, "The hook denies a test call. %s", used)
}

func (c *checkup) tools(ctx context.Context, setup agentconf.Setup) {
	out, err := answerOf(ctx, []string{setup.Program, "mcp", "--client", setup.Client}, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	var answer struct {
		Result struct{ Tools []json.RawMessage }
	}
	if err != nil || json.Unmarshal([]byte(out), &answer) != nil || len(answer.Result.Tools) == 0 {
		c.fail(setup.Client, "commons connect "+setup.Client, "The MCP server offers no tools: %s", brief(out))
		return
	}
	c.note(setup.Client, checkOK, "The MCP server offers %d tools.", len(answer.Result.Tools))
}

func answerOf(ctx context.Context, command []string, input string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin = strings.NewReader(input + "\n")
	out, err := cmd.CombinedOutput()
	return string(out), err
}
