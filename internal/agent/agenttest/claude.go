package agenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Claude is Claude Code.
var Claude = Program{
	Name:     "claude",
	settings: setClaude,
	launch: func(modelURL string) (args, env []string) {
		return []string{"-p", "go", "--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Edit,mcp__commons,mcp__my-db"},
			[]string{"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	},
	hear:  hearClaude,
	say:   sayClaude,
	shell: func(line string) call { return call{name: "Bash", args: Args{"command": line}} },
	edit: func(s *Session, file, from, to string) call {
		s.do(call{name: "Read", args: Args{"file_path": file}}) // it edits only what it has read
		return call{name: "Edit", args: Args{"file_path": file, "old_string": from, "new_string": to}}
	},
	tool: func(server, name string, args Args) call {
		return call{name: "mcp__" + server + "__" + name, args: args}
	},
}

// setClaude answers what it asks at its first start on a terminal.
func setClaude(l *Laptop) {
	l.Write("home/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["scripted"]},
"projects": {%q: {"hasTrustDialogAccepted": true}}}`, l.Path("shop")))
}

func hearClaude(body []byte, id string) (result string, main bool) {
	var request struct {
		Tools    []json.RawMessage
		Messages []struct{ Content json.RawMessage }
	}
	if json.Unmarshal(body, &request) != nil {
		return "", false
	}
	for _, message := range request.Messages {
		var blocks []struct {
			ID      string `json:"tool_use_id"`
			Content text
		}
		_ = json.Unmarshal(message.Content, &blocks) // a plain string has no result in it
		for _, block := range blocks {
			if block.ID == id {
				result = string(block.Content)
			}
		}
	}
	return result, len(request.Tools) > 0
}

func sayClaude(w http.ResponseWriter, id string, c *call) {
	event(w, "message_start", `{"type":"message_start","message":{"id":%s,"type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`, "msg_"+id)
	reason := "end_turn"
	if c == nil {
		event(w, "content_block_start", `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`)
		event(w, "content_block_delta", `{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Done."}}`)
	} else {
		reason = "tool_use"
		event(w, "content_block_start", `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":%s,"name":%s,"input":{}}}`, id, c.name)
		event(w, "content_block_delta", `{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":%s}}`, asJSON(c.args))
	}
	event(w, "content_block_stop", `{"type":"content_block_stop","index":0}`)
	event(w, "message_delta", `{"type":"message_delta","delta":{"stop_reason":%s},"usage":{"output_tokens":1}}`, reason)
	event(w, "message_stop", `{"type":"message_stop"}`)
}
