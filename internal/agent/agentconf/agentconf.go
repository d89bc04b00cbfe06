// Package agentconf adds Commons to the settings of an agent's program, and takes
// it out again. It keeps all else in those files as it is, and writes no token.
package agentconf

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.org/commons/internal/text/termtext"
)

// Clients are the programs that can be connected.
var Clients = []string{"claude", "codex", "gemini", "cursor"}

// entry is the name of Commons among a client's MCP servers.
const entry = "commons"

// hookSeconds is well above the hook's own deadline, since a client lets a call through when it gives up.
const hookSeconds = 10

type server struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

// file is one of a client's settings files. edit gives its text with Commons on or off.
type file struct {
	path string
	edit func(text []byte, on bool) ([]byte, error)
}

func files(client, program string) []file {
	mcp := serverEntry(server{program, []string{"mcp"}})
	hooks := func(timeout int, events ...string) jsonEdit {
		return hookEntries(handler{"command", termtext.Command([]string{program}) + " hook " + client, timeout}, client, events)
	}
	switch client {
	case "claude":
		return []file{
			{".mcp.json", editJSON(mcp)},
			{".claude/settings.local.json", editJSON(enabledEntry, hooks(hookSeconds, "PreToolUse", "UserPromptSubmit", "SessionStart"))},
		}
	case "codex":
		return []file{
			{".codex/config.toml", editTOML(server{program, []string{"mcp"}})},
			{".codex/hooks.json", editJSON(hooks(hookSeconds, "PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart"))},
		}
	case "gemini":
		return []file{{".gemini/settings.json", editJSON(mcp, hooks(hookSeconds*1000, "BeforeTool", "AfterTool", "BeforeAgent", "SessionStart"))}}
	default: // Cursor starts servers outside the tree
		return []file{{".cursor/mcp.json", editJSON(serverEntry(server{program, []string{"mcp", "--dir", "${workspaceFolder}"}}))}}
	}
}

// Change is a file's new text. An empty one removes the file.
type Change struct {
	Path    string // within the tree, with slashes
	Created bool
	text    []byte
}

// Plan gives the changes that turn Commons on or off for a client in the tree
// at root, where program starts Commons. It writes nothing.
func Plan(root, client, program string, on bool) ([]Change, error) {
	var changes []Change
	for _, f := range files(client, program) {
		old, err := os.ReadFile(filepath.Join(root, f.path))
		absent := errors.Is(err, fs.ErrNotExist)
		if absent && !on {
			continue
		} else if err != nil && !absent {
			return nil, err
		}
		bare := bytes.TrimPrefix(old, []byte("\ufeff"))
		text, err := f.edit(bytes.Clone(bare), on)
		if err != nil {
			return nil, fmt.Errorf("%s: %w. Nothing was changed; correct the file and run this again", f.path, err)
		}
		if bytes.Equal(text, bare) {
			continue
		}
		if len(text) > 0 {
			text = append(bytes.Clone(old[:len(old)-len(bare)]), text...)
		}
		changes = append(changes, Change{f.path, absent, text})
	}
	return changes, nil
}

// Apply makes the change in the tree at root.
func (c Change) Apply(root string) error {
	path := filepath.Join(root, c.Path)
	if len(c.text) == 0 {
		err := os.Remove(path)
		if dir := filepath.Dir(path); dir != root {
			_ = os.Remove(dir) // only if it is empty
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, c.text, 0o600)
}

// Connected lists the clients whose settings in the tree at root mention Commons.
func Connected(root string) []string {
	var found []string
	for _, client := range Clients {
		if changes, _ := Plan(root, client, entry, false); len(changes) > 0 {
			found = append(found, client)
		}
	}
	return found
}

func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
