package agenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Codex is OpenAI's Codex, outside its sandbox, with the repository and its hooks trusted.
var Codex = Program{
	Name:     "codex",
	settings: setCodex,
	launch:   launchCodex,
	hear:     hearCodex,
	say:      sayCodex,
	shell: func(line string) call {
		return call{name: "exec_command", args: Args{"cmd": line, "yield_time_ms": 30_000}}
	},
	edit: func(_ *Session, file, from, to string) call {
		return call{name: "apply_patch", args: Args{"input": "*** Begin Patch\n*** Update File: " + file + "\n@@\n-" + from + "\n+" + to + "\n*** End Patch\n"}}
	},
	tool: func(server, name string, args Args) call {
		return call{namespace: "mcp__" + strings.ReplaceAll(server, "-", "_"), name: name, args: args}
	},
}

func setCodex(l *Laptop) {
	l.Write("home/.codex/config.toml", fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
projects.%q.trust_level = "trusted"
`, l.Path("shop")))
}

func launchCodex(modelURL string) (args, env []string) {
	provider := fmt.Sprintf(`model_providers.scripted={name="scripted",base_url=%q,wire_api="responses"}`, modelURL)
	return []string{"exec", "--dangerously-bypass-hook-trust", "-c", provider, "go"}, nil
}

func hearCodex(body []byte, id string) (result string, main bool) {
	var request struct {
		Input []struct {
			ID     string `json:"call_id"`
			Output text
		}
	}
	if json.Unmarshal(body, &request) != nil {
		return "", false
	}
	for _, item := range request.Input {
		if item.ID == id {
			result += string(item.Output)
		}
	}
	return result, true
}

func sayCodex(w http.ResponseWriter, id string, c *call) {
	const done = "response.output_item.done"
	item := func(format string, values ...any) { event(w, done, `{"type":"`+done+`","item":`+format+`}`, values...) }
	event(w, "response.created", `{"type":"response.created","response":{"id":%s}}`, id)
	switch {
	case c == nil:
		item(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`)
	case c.name == "apply_patch":
		item(`{"type":"custom_tool_call","call_id":%s,"name":%s,"input":%s}`, id, c.name, c.args["input"])
	case c.namespace != "":
		item(`{"type":"function_call","call_id":%s,"namespace":%s,"name":%s,"arguments":%s}`, id, c.namespace, c.name, asJSON(c.args))
	default:
		item(`{"type":"function_call","call_id":%s,"name":%s,"arguments":%s}`, id, c.name, asJSON(c.args))
	}
	event(w, "response.completed", `{"type":"response.completed","response":{"id":%s}}`, id)
}
