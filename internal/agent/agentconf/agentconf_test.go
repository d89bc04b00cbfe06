package agentconf

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func turn(t *testing.T, root, client, program string, on bool) int {
	t.Helper()
	changes, err := Plan(root, client, program, on)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		if err := c.Apply(root); err != nil {
			t.Fatal(err)
		}
	}
	return len(changes)
}

func tree(t *testing.T, path, text string) (root string, read func() string) {
	root = t.TempDir()
	if err := (Change{Path: path, text: []byte(text)}).Apply(root); err != nil {
		t.Fatal(err)
	}
	return root, func() string {
		data, _ := os.ReadFile(filepath.Join(root, path))
		return string(data)
	}
}

func TestUndoLeavesNothingInAFreshTree(t *testing.T) {
	for _, client := range Clients {
		root := t.TempDir()
		turn(t, root, client, "commons", true)
		if got := Connected(root); !slices.Equal(got, []string{client}) {
			t.Errorf("connected %v, want %s", got, client)
		}
		turn(t, root, client, "commons", false)
		if left, _ := os.ReadDir(root); len(left) > 0 {
			t.Errorf("%s left %v", client, left)
		}
	}
}

func TestWhatIsThereStays(t *testing.T) {
	for _, c := range []struct{ client, path, text string }{
		{"claude", ".mcp.json", `{"mcpServers":{"db":{"command":"x","timeout":12345678901234567890}}}`},
		{"claude", ".mcp.json", "\ufeff{\r\n\t\"z\": 1,\r\n\t\"a\": \"<é>\"\r\n}\r\n"},
		{"claude", ".claude/settings.local.json", `{"enabledMcpjsonServers": ["db"], "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}}`},
		{"gemini", ".gemini/settings.json", "// mine\n{\n  \"theme\": \"dark\" // at night\n}\n"},
		{"codex", ".codex/config.toml", "# mine\r\nmodel = 'x'\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n"},
	} {
		root, read := tree(t, c.path, c.text)
		turn(t, root, c.client, "/old place/commons", true)
		turn(t, root, c.client, "commons", true)
		got := read()
		if !strings.Contains(got, "commons") || strings.Contains(got, "old place") || json.Valid([]byte(c.text)) && !json.Valid([]byte(got)) {
			t.Errorf("connected:\n%s", got)
		}
		if strings.Contains(c.text, "\r") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
			t.Errorf("mixed line ends: %q", got)
		}
		if n := turn(t, root, c.client, "commons", true); n != 0 {
			t.Errorf("%s: a second run changed %d files", c.path, n)
		}
		if turn(t, root, c.client, "commons", false); read() != c.text {
			t.Errorf("undone: %q, want %q", read(), c.text)
		}
	}
}

func TestABrokenFileIsNamed(t *testing.T) {
	for _, c := range []struct{ client, path, text, want string }{
		{"claude", ".mcp.json", "{\n\"a\": }", "line 2"},
		{"claude", ".mcp.json", "[]", "JSON object"},
		{"claude", ".claude/settings.local.json", `{"hooks": {"PreToolUse": 1}}`, "PreToolUse"},
		{"codex", ".codex/config.toml", "a = 1\nb = ", "line 2"},
		{"codex", ".codex/config.toml", "[mcp_servers.commons]\nurl = 'x'", "of its own"},
		{"codex", ".codex/config.toml", "mcp_servers = {}", "inline"},
	} {
		root, _ := tree(t, c.path, c.text)
		if _, err := Plan(root, c.client, "commons", true); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.path) {
			t.Errorf("%q: %v", c.text, err)
		}
	}
}
