package agenttest

import (
	"encoding/json"
	"net/http"
)

// Gemini is Google's Gemini CLI, with every folder trusted.
var Gemini = Program{
	Name: "gemini",
	settings: func(l *Laptop) {
		l.Write("home/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}, "tools": {"useRipgrep": false}, "model": {"disableLoopDetection": true}}`)
	},
	launch: launchGemini,
	hear:   hearGemini,
	say:    sayGemini,
	shell:  func(line string) call { return call{name: "run_shell_command", args: Args{"command": line}} },
	edit: func(_ *Session, file, from, to string) call {
		return call{name: "replace", args: Args{"file_path": file, "instruction": "Change it.", "old_string": from, "new_string": to}}
	},
	tool: func(server, name string, args Args) call { return call{name: "mcp_" + server + "_" + name, args: args} },
}

func launchGemini(modelURL string) (args, env []string) {
	return []string{"--yolo", "--model", "gemini-2.5-pro", "-p", "go"}, []string{
		"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=scripted", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
	}
}

func hearGemini(body []byte, _ string) (result string, main bool) {
	var request struct {
		Tools    []json.RawMessage
		Contents []struct {
			Parts []struct {
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if json.Unmarshal(body, &request) != nil {
		return "", false
	}
	// It does not keep a call's id, so the last result counts.
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				result = part.FunctionResponse.Response.Output + part.FunctionResponse.Response.Error
			}
		}
	}
	return result, len(request.Tools) > 0
}

func sayGemini(w http.ResponseWriter, id string, c *call) {
	part := func(format string, values ...any) {
		event(w, "", `{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[`+format+`]}}]}`, values...)
	}
	if c == nil {
		part(`{"text":"Done."}`)
		return
	}
	part(`{"functionCall":{"id":%s,"name":%s,"args":%s}}`, id, c.name, c.args)
}
