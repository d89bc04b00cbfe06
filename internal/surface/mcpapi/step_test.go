package mcpapi_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/policy/next/nexttest"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/surface/mcpapi"
)

// People take these steps, and they have a command line.
var stepsWithNoTool = []string{
	"Answer", "GrantAsk", "Grant", "IssueToken", "ReadLog", "ReadTraffic", "ReadAlert", "ReadFinding", "Unfreeze", "Freeze", "UnfreezeSpace", "CloseSpace",
}

var advisedCall = regexp.MustCompile(`: (\w+)((?: \w+=[^ )]+)+)`)

func TestEveryNextStepIsACallThatItsToolTakes(t *testing.T) {
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	ada := newAgent(t, s, "ada", "use:db")
	for name, steps := range nexttest.Steps() {
		for _, step := range steps {
			advice := mcpapi.Advise(step)
			if slices.Contains(stepsWithNoTool, name) {
				if advice != next.Sentence(step) {
					t.Errorf("%s is not a command: %s", name, advice)
				}
				continue
			}
			calls := advisedCall.FindAllStringSubmatch(advice, -1)
			if len(calls) == 0 {
				t.Errorf("%s names no call: %s", name, advice)
			}
			for _, call := range calls {
				ada.reaches(call[1], call[2])
			}
		}
	}
}

// reaches checks that a call, whose arguments are name=value, gets past its tool's input and as far as an operation's rule.
func (a agent) reaches(tool, arguments string) {
	a.t.Helper()
	args := map[string]string{}
	for argument := range strings.FieldsSeq(arguments) {
		name, value, _ := strings.Cut(argument, "=")
		args[name] = nexttest.Filled(value)
	}
	params, err := json.Marshal(map[string]any{"name": tool, "arguments": args})
	if err != nil {
		a.t.Fatal(err)
	}
	var result struct {
		IsError bool
		Content []struct{ Text string }
	}
	a.rpc("tools/call", string(params), &result)
	text := result.Content[0].Text
	if result.IsError && !regexp.MustCompile(`there is no \w+ 412|leased only to a cleared proposal`).MatchString(text) {
		a.t.Errorf("%s%s: %s", tool, arguments, text)
	}
}
