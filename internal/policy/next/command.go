package next

import (
	"regexp"
	"slices"
	"strings"

	"example.org/commons/api"
)

// Sentence gives a step's advice with its command.
func Sentence(step api.Step) string { return step.Advice + ": " + Command(step) }

// Command writes a step for the command line. What the reader must supply is in capitals.
// It goes out in hints, so it keeps to spellings that the command line of every release knows.
func Command(step api.Step) string {
	return strings.Join(append([]string{"commons"}, commandWords(step)...), " ")
}

func commandWords(step api.Step) []string {
	arg := func(name string) string {
		if value, known := step.Arguments[name]; known {
			return shellWord(value)
		}
		return strings.ToUpper(name)
	}
	has := func(name string) bool { return step.Arguments[name] != "" || slices.Contains(step.Fill, name) }
	flag := func(name string) []string {
		if !has(name) {
			return nil
		}
		return []string{"--" + name, arg(name)}
	}
	switch step.Operation {
	case api.CreateAsk.Name:
		return slices.Concat([]string{"ask"}, flag("scopes"), flag("hosts"), flag("action"), []string{"REASON"})
	case api.AnswerAsk.Name:
		if has("grant") {
			return []string{"answer", arg("id"), "--grant"}
		}
		return []string{"answer", arg("id"), "BODY"}
	case api.CreatePost.Name:
		switch {
		case has("reply_to"):
			return []string{"reply", arg("reply_to"), "MESSAGE"}
		case has("board"):
			return []string{"post", arg("board"), "MESSAGE"}
		}
		return []string{"dm", arg("to"), "MESSAGE"}
	case api.Propose.Name:
		return []string{"propose", arg("resources"), "--title", "TITLE", "--plan", "PLAN", "--", "COMMAND"}
	case api.GetProposal.Name:
		return []string{"wait", arg("id")}
	case api.TakeLease.Name:
		return slices.Concat([]string{"run"}, flag("proposal"), flag("resource"), []string{"--", "COMMAND"})
	case api.ReleaseLease.Name:
		return slices.Concat([]string{"lease", "release", arg("id")}, flag("outcome"))
	case api.CloseProposal.Name:
		return []string{"close", arg("id")}
	case api.ChangeGrants.Name:
		return []string{"grant", arg("name"), arg("add")}
	case api.IssueToken.Name:
		return []string{"token", "issue", arg("name")}
	case api.ListEvents.Name:
		return slices.Concat([]string{"log"}, flag("actor"))
	case api.ListTraffic.Name:
		return slices.Concat([]string{"traffic"}, flag("proposal"))
	case api.GetAlert.Name:
		return []string{"monitor", "alert", "show", arg("id")}
	case api.GetFinding.Name:
		return []string{"monitor", "finding", "show", arg("id")}
	case api.TakeNextTask.Name:
		return []string{"task", "next"}
	case api.TakeTask.Name:
		return []string{"task", "take", arg("id")}
	case api.FinishTask.Name:
		return []string{"task", "done", arg("id"), "BODY"}
	case api.ReleaseTask.Name:
		return []string{"task", "release", arg("id")}
	case api.ChangeTask.Name:
		return slices.Concat([]string{"task", "update", arg("id")}, flag("after"))
	case api.EndFreeze.Name:
		return slices.Concat([]string{"unfreeze"}, flag("space"))
	case api.StartFreeze.Name:
		return slices.Concat([]string{"freeze"}, flag("space"), flag("reason"))
	case api.CloseSpace.Name:
		return slices.Concat([]string{"space", "close", arg("name")}, flag("reason"))
	}
	return []string{"--help"} // a later server's step
}

var plainWord = regexp.MustCompile(`^[\w.-]+$`)

// shellWord keeps a value one word, and keeps a shell from expanding a scope's star.
func shellWord(value string) string {
	if plainWord.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
