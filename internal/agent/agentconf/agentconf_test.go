package agentconf

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// laptop gives a home folder with a repository in shop, and perhaps one file.
func laptop(t *testing.T, path, text string) (home string, read func() string) {
	home = t.TempDir()
	for name, value := range map[string]string{"HOME": home, "CLAUDE_CONFIG_DIR": "", "CODEX_HOME": "", "GEMINI_CLI_HOME": ""} {
		t.Setenv(name, value)
	}
	if path != "" {
		if err := (Change{Path: filepath.Join(home, path), text: []byte(text)}).Apply(); err != nil {
			t.Fatal(err)
		}
	}
	return home, func() string {
		data, _ := os.ReadFile(filepath.Join(home, path))
		return string(data)
	}
}

func plan(home string, s Setup, on bool) ([]Change, error) {
	files, err := s.Files(filepath.Join(home, "shop"))
	if err != nil {
		return nil, err
	}
	return Plan(files, on)
}

func turn(t *testing.T, home string, s Setup, on bool) int {
	t.Helper()
	changes, err := plan(home, s, on)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		if err := c.Apply(); err != nil {
			t.Fatal(err)
		}
	}
	return len(changes)
}

func TestUndoLeavesNothingOnAFreshLaptop(t *testing.T) {
	for _, client := range Clients {
		home, _ := laptop(t, "", "")
		if turn(t, home, Setup{client, "/bin/commons"}, true) == 0 {
			t.Errorf("%s changed nothing", client)
		}
		turn(t, home, Setup{client, "/bin/commons"}, false)
		_ = os.Remove(filepath.Join(home, "shop"))
		if left, _ := os.ReadDir(home); len(left) > 0 {
			t.Errorf("%s left %v", client, left)
		}
	}
}

func TestWhatIsThereStays(t *testing.T) {
	for _, c := range []struct{ client, path, text string }{
		{"claude", ".claude.json", `{"projects":{"/a":{"mcpServers":{"db":{"command":"x","timeout":12345678901234567890}}}}}`},
		{"cursor", ".cursor/mcp.json", "\ufeff{\r\n\t\"z\": 1,\r\n\t\"a\": \"<é>\"\r\n}\r\n"},
		{"claude", "shop/.claude/settings.local.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}}`},
		{"gemini", ".gemini/settings.json", "// mine\n{\n  \"theme\": \"dark\" // at night\n}\n"},
		{"codex", ".codex/config.toml", "# mine\r\nmodel = 'x'\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n"},
	} {
		home, read := laptop(t, c.path, c.text)
		setup := Setup{c.client, "/bin/commons"}
		turn(t, home, Setup{c.client, "/old place/commons"}, true)
		turn(t, home, setup, true)
		got := read()
		if !strings.Contains(got, "/bin/commons") || strings.Contains(got, "old place") || json.Valid([]byte(c.text)) && !json.Valid([]byte(got)) {
			t.Errorf("connected:\n%s", got)
		}
		if strings.Contains(c.text, "\r") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
			t.Errorf("mixed line ends: %q", got)
		}
		if n := turn(t, home, setup, true); n != 0 {
			t.Errorf("%s: a second run changed %d files", c.path, n)
		}
		if turn(t, home, setup, false); read() != c.text {
			t.Errorf("undone: %q, want %q", read(), c.text)
		}
	}
}

func TestWhatWasAddedToOurEntriesStays(t *testing.T) {
	for _, c := range []struct{ client, path, text, added string }{
		{"claude", "shop/.claude/settings.local.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"commons hook claude","onFailure":"ask"}]}]}}`, `"onFailure":"ask"`},
		{"gemini", ".gemini/settings.json", `{"mcpServers":{"commons":{"command":"commons","args":["mcp"],"env":{"A":"b"}}}}`, `"A":"b"`},
		{"codex", ".codex/config.toml", blockStart + "\n[mcp_servers.commons]\ncommand = 'commons'\nargs = [\n  'mcp',\n]\n[mcp_servers.commons.env]\nA = 'b'\n" + blockEnd + "\n", "A = 'b'"},
	} {
		home, read := laptop(t, c.path, c.text)
		if turn(t, home, Setup{c.client, "/bin/commons"}, true); !strings.Contains(read(), c.added) || !strings.Contains(read(), "/bin/commons") {
			t.Errorf("%s: %s", c.client, read())
		}
	}
}

func TestTablesThatCodexPutsBetweenTheMarksStay(t *testing.T) {
	const own = "[projects.\"/a, b\"]\ntrust_level = 'trusted'\n"
	home, read := laptop(t, ".codex/config.toml", blockStart+"\n[mcp_servers.commons]\ncommand = 'commons'\n"+own+blockEnd+"\n")
	if turn(t, home, Setup{"codex", "commons"}, false); read() != own {
		t.Errorf("left %q", read())
	}
}

func TestALinkStaysALink(t *testing.T) {
	home, read := laptop(t, "dotfiles/claude.json", "{}")
	if err := os.Symlink("dotfiles/claude.json", filepath.Join(home, ".claude.json")); err != nil {
		t.Skip(err)
	}
	if turn(t, home, Setup{"claude", "commons"}, true); !strings.Contains(read(), "commons") {
		t.Errorf("connected: %q", read())
	}
	if turn(t, home, Setup{"claude", "commons"}, false); read() != "{}\n" {
		t.Errorf("undone: %q", read())
	}
}

func TestABrokenFileIsNamed(t *testing.T) {
	for _, c := range []struct{ client, path, text, want string }{
		{"claude", ".claude.json", "{\n\"a\": }", "line 2"},
		{"claude", ".claude.json", "[]", "JSON object"},
		{"claude", "shop/.claude/settings.local.json", `{"hooks": {"PreToolUse": 1}}`, "PreToolUse"},
		{"claude", "shop/.claude/settings.local.json", "{\n// mine\n}", "line 2: a comment"},
		{"claude", "shop/.claude/settings.local.json", `{"a": 1,}`, "trailing comma"},
		{"codex", ".codex/config.toml", "a = 1\nb = ", "line 2"},
		{"codex", ".codex/config.toml", "[mcp_servers.commons]\nurl = 'x'", "of its own"},
		{"codex", ".codex/config.toml", "mcp_servers = {}", "inline"},
	} {
		home, _ := laptop(t, c.path, c.text)
		if _, err := plan(home, Setup{c.client, "commons"}, true); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.path) {
			t.Errorf("%q: %v", c.text, err)
		}
	}
}
