package agenttest

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"example.org/commons/internal/server/servertest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestRealPrograms(t *testing.T) {
	for _, p := range Programs {
		p.Need(t)
	}
	binary := servertest.Build(t)
	run := func(name string, p Program, scenario func(*testing.T, *Laptop, Program)) {
		t.Run(p.Name+"/"+name, func(t *testing.T) { scenario(t, connected(t, binary, p), p) })
	}
	for _, p := range Programs {
		run("in a worktree", p, func(t *testing.T, l *Laptop, p Program) { wholeExchange(t, l, p, "one") })
		run("in a subfolder", p, func(t *testing.T, l *Laptop, p Program) { wholeExchange(t, l, p, "one/src") })
		run("hearing its news", p, news)
		run("with a token, and then without commons", p, tokenAndLoss)
	}
	run("in its own worktrees", Claude, ownWorktrees)
	run("dividing work", Claude, divideWork)
	run("in its sandbox", Codex, sandbox)
	run("outside of a connected repository", Codex, elsewhere)
}

// connected gives a laptop after init and connect, with a gated command, a file
// that another agent has claimed, and a worktree that was made afterwards.
func connected(t *testing.T, binary string, p Program) *Laptop {
	l := NewLaptop(t, binary, "src/store/claimed.txt", "src/free.txt")
	l.Run("shop", "commons init --listen 127.0.0.1:0 && commons connect "+p.Name)
	l.Run("shop", `commons resource create db --review-window 0s --match-command 'mkdir *' --match-tool mcp__my-db__status &&
		COMMONS_TOKEN=$(commons principal create rival --add-scopes use:shop) commons repo claim take shop src/store/claimed.txt &&
		git worktree add ../one`)
	return l
}

func expect(t *testing.T, got, pattern string) []string {
	t.Helper()
	match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(got)
	if match == nil {
		t.Fatalf("want %s, got:\n%s", pattern, got)
	}
	return match
}

func exists(l *Laptop, name string) bool {
	_, err := os.Stat(l.Path(name))
	return err == nil
}

func wholeExchange(t *testing.T, l *Laptop, p Program, dir string) {
	agent, made := p.Name+"-one", dir+"/made"
	l.Run(".", "git init -q one/src/vendor")
	// The hook and the MCP server must not need the PATH.
	s := l.Start(p, dir, Options{Env: []string{"PATH=" + os.Getenv("PATH")}})
	commons := func(args string) string { return s.Shell(l.Commons + " " + args) }

	expect(t, s.Shell("mkdir made"), "acts on db")
	expect(t, s.Edit(l.Path("one/src/store/claimed.txt"), "old", "new"), "claimed.txt.*rival")
	if p.Name == "gemini" {
		expect(t, s.Edit("claimed.txt", "old", "new"), "src/store/claimed.txt.*rival")
	}
	s.Edit(l.Path("one/src/free.txt"), "old", "new")
	if exists(l, made) || l.Read("one/src/store/claimed.txt") != "old\n" || l.Read("one/src/free.txt") != "new\n" {
		t.Fatal("a denied call had its effect, or an allowed one had none")
	}
	expect(t, l.Run("one", "commons lease list"), agent)

	s.Tool("commons", "ask", Args{"reason": "I need the database.", "scopes": []string{"use:db"}})
	expect(t, l.Run("one", "commons inbox"), "I need the database")
	l.Run("one", "commons principal grant "+agent+" use:db")
	proposed := s.Tool("commons", "propose", Args{"resource": "db", "title": "Make it", "plan": "Undo: remove it.", "command": []string{"mkdir", "made"}})
	id := expect(t, proposed, `[Pp]roposal (\d+)`)[1]

	// Nowhere does it become the person, or the agent of another tree.
	for _, place := range []string{"shop", "one/src/vendor", "tmp"} {
		out := s.Shell(fmt.Sprintf("(cd %s; %s approve %s; %[2]s status)", l.Path(place), l.Commons, id))
		expect(t, out, "commons: .*You are "+agent+" ")
	}
	expect(t, commons("approve "+id+" --me"), "not for agents")
	if commons("run --proposal " + id + " -- mkdir made"); exists(l, made) {
		t.Fatal("it ran without its person's approval")
	}
	l.Run("one", "commons approve "+id)
	if out := commons("run --proposal " + id + " -- mkdir made"); !exists(l, made) {
		t.Fatalf("the approved command did not run: %s", out)
	}
	s.End()
}

func tokenAndLoss(t *testing.T, l *Laptop, p Program) {
	// A copy, so that it can be lost.
	l.Run("shop", "mkdir ../bin && cp "+l.Commons+" ../bin && ../bin/commons connect "+p.Name)
	token := expect(t, l.Run("shop", "commons principal create visitor"), `cmn_\w+`)[0]
	s := l.Start(p, "one", Options{Env: []string{"COMMONS_TOKEN=" + token}})
	expect(t, s.Tool("commons", "status", Args{}), "You are visitor")
	l.Run(".", "rm bin/commons")
	if out := s.Shell("mkdir made"); exists(l, "one/made") {
		t.Fatalf("a call went through when its hook could not run: %s", out)
	}
	s.End()
}

func ownWorktrees(t *testing.T, l *Laptop, p Program) {
	s := l.Start(p, "shop", Options{Args: []string{"--worktree", "own"}})
	expect(t, s.Shell("mkdir made"), "acts on db")
	expect(t, s.Edit("src/store/claimed.txt", "old", "new"), "rival")
	expect(t, s.Tool("commons", "status", Args{}), "You are claude-own ")
	s.End()

	s = l.Start(p, "shop", Options{Args: []string{"--allowedTools", "Agent,EnterWorktree"}})
	s.Shell("cd .claude/worktrees/own")
	expect(t, s.Shell("pwd; commons whoami; cd ../../.."), `worktrees/own.*Name: +claude-shop\s`)
	s.Call("Agent", Args{"description": "Help", "prompt": "go", "isolation": "worktree", "run_in_background": false})
	expect(t, s.Shell("commons whoami"), `Name: +claude-agent-`)
	s.Say()
	expect(t, s.Shell("commons whoami"), `Name: +claude-shop\s`)
	s.Call("EnterWorktree", Args{"name": "entered"})
	expect(t, s.Shell("commons whoami"), `Name: +claude-entered\s`)
	expect(t, s.Tool("commons", "status", Args{}), "You are claude-entered ")
	s.End()
}

func sandbox(t *testing.T, l *Laptop, p Program) {
	database := fmt.Sprintf(`mcp_servers.my-db={command=%q,args=["mcp"]}`, l.Commons)
	s := l.Start(p, "one", Options{Args: []string{"--sandbox", "workspace-write", "-c", database}})
	expect(t, s.Shell("mkdir made"), "acts on db.*MCP tool")
	expect(t, s.Tool("commons", "status", Args{}), "You are codex-one ")
	expect(t, s.Tool("my-db", "status", Args{}), "acts on db")
	s.End()
}

func elsewhere(t *testing.T, l *Laptop, p Program) {
	l.Run(".", "git init -q other")
	// With required, Codex does not start unless the server does.
	s := l.Start(p, "other", Options{Args: []string{"-c", "mcp_servers.commons.required=true"}})
	expect(t, s.Shell("mkdir made; commons whoami"), "commons connect codex")
	if !exists(l, "other/made") {
		t.Fatal("a call was denied")
	}
	s.End()
}
