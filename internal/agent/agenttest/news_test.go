package agenttest

import (
	"strings"
	"testing"
)

func news(t *testing.T, l *Laptop, p Program) {
	agent := p.Name + "-one"
	s := l.Start(p, "one", Options{})
	s.Tool("commons", "ask", Args{"reason": "Which port?"})
	ask := expect(t, l.Run("one", "commons inbox ask list"), `\n(\d+) `)[1]
	l.Run("one", "commons answer "+ask+" 'Use 8443.' && commons post general 'Have a look, @"+agent+"'")
	l.Run("one", "commons task create 'Paint the shed' --assignee "+agent)
	s.Shell("true")
	expect(t, s.Context(), "Commons has 3 new for you.*Have a look.*Paint the shed.*verified answer of operator.*Use 8443")

	s.Tool("commons", "task", Args{"action": "next"})
	s.Edit(l.Path("one/src/free.txt"), "old", "new")
	s.Shell(l.Commons + " principal note 'The north wall is done.'")
	l.Run("one", "commons dm "+agent+" 'One more thing.'")
	s.Say()
	expect(t, s.Context(), "One more thing.*You will not be told again")
	s.End()

	s = l.Start(p, "one", Options{})
	expect(t, s.Context(), "In Commons you are "+agent+".*north wall.*Paint the shed.*taken by "+agent+".*src/free.txt")
	if strings.Contains(s.Context(), "One more thing") {
		t.Error("it was told again")
	}
	s.End()
	expect(t, l.Run("shop", "commons status"), agent+", active, on the branch one")
}

// divideWork has one agent file two tasks, a second hand one over with its file, and an idle third finish it.
func divideWork(t *testing.T, l *Laptop, p Program) {
	l.Run("shop", "git worktree add ../two")
	third := l.Start(p, "two", Options{Terminal: true})
	third.Idle()

	lead := l.Start(p, "shop", Options{})
	first := expect(t, lead.Tool("commons", "task", Args{"action": "add", "title": "Change the file"}), `[Tt]ask (\d+)`)[1]
	second := expect(t, lead.Tool("commons", "task", Args{"action": "add", "title": "Announce it", "after": []string{first}}), `[Tt]ask (\d+).*waiting`)[1]
	lead.End()

	taker := l.Start(p, "one", Options{})
	expect(t, taker.Context(), "ready for you: 1. If you are to work on them, take the next with: commons task next")
	expect(t, taker.Tool("commons", "task", Args{"action": "next"}), "Change the file")
	taker.Edit(l.Path("one/src/free.txt"), "old", "half")
	taker.Tool("commons", "task", Args{"action": "hand_over", "id": first, "to": "claude-two", "body": "Half is done.", "paths": []string{"src/free.txt"}})
	expect(t, taker.Edit(l.Path("one/src/free.txt"), "half", "more"), "claude-two")
	taker.End()

	third.Woken()
	expect(t, third.Context(), "Commons woke you")
	third.Edit(l.Path("two/src/free.txt"), "old", "new")
	expect(t, third.Context(), "Half is done")
	third.Tool("commons", "task", Args{"action": "done", "id": first})
	if l.Read("two/src/free.txt") != "new\n" {
		t.Error("the file did not come with the task")
	}
	expect(t, l.Run("shop", "commons task show "+first+"; commons task show "+second), "done.*claude-two.*ready")
	expect(t, l.Run("shop", "commons log --actor claude-two"), "principal.wake")
}
