package agentconf

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/text/termtext"
)

// Setup is what Commons puts into one client's settings.
type Setup struct {
	Client string
	// Program is the path of commons. A client that an IDE starts has a PATH of its own.
	Program string
}

// Files gives the files that reach every tree and subfolder of a repository, whose
// main checkout is at main. A bare repository has none, and main is then empty.
//
// Only Claude Code has such a place for one repository. Gemini and Cursor read the
// folder that they start in, and Codex reads the main checkout's hooks only in a tree that has a .codex folder.
func (s Setup) Files(main string) ([]File, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	dir := s.userDir(home)
	shared := func(name string, edit func([]byte, bool) ([]byte, error)) File {
		return File{filepath.Join(dir, name), true, edit}
	}
	switch s.Client {
	case "claude":
		state := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
		if main == "" {
			return []File{shared("settings.json", strict(editJSON(s.hooks))), {state, true, editJSON(s.serverIn("mcpServers"))}}, nil
		}
		return []File{
			{filepath.Join(main, ".claude", "settings.local.json"), false, strict(editJSON(s.hooks))},
			{state, false, editJSON(s.serverIn("projects", filepath.ToSlash(main), "mcpServers"))},
		}, nil
	case "codex":
		return []File{shared("hooks.json", strict(editJSON(s.hooks))), shared("config.toml", editTOML(s.server()))}, nil
	case "gemini":
		return []File{shared("settings.json", editJSON(s.serverIn("mcpServers"), s.hooks))}, nil
	default:
		return []File{shared("mcp.json", editJSON(s.serverIn("mcpServers")))}, nil
	}
}

func (s Setup) userDir(home string) string {
	switch s.Client {
	case "claude":
		return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	case "codex":
		return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	case "gemini":
		home = cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)
	}
	return filepath.Join(home, "."+s.Client)
}

// InTree gives those files of one tree that have Commons in them, as an earlier release left them.
func (s Setup) InTree(root string) []File {
	in := func(name string, edit func([]byte, bool) ([]byte, error)) File {
		return File{filepath.Join(root, name), false, edit}
	}
	var files []File
	switch s.Client {
	case "claude":
		files = []File{in(".mcp.json", editJSON(s.serverIn("mcpServers"))), in(".claude/settings.local.json", editJSON(dropEnabled, s.hooks))}
	case "codex":
		files = []File{in(".codex/config.toml", editTOML(s.server())), in(".codex/hooks.json", editJSON(s.hooks))}
	case "gemini":
		files = []File{in(".gemini/settings.json", editJSON(s.serverIn("mcpServers"), s.hooks))}
	default:
		files = []File{in(".cursor/mcp.json", editJSON(s.serverIn("mcpServers")))}
	}
	home, _ := os.UserHomeDir() // whose files are the user's, even if it is a repository
	return slices.DeleteFunc(files, func(f File) bool { return root == home || !f.Has() })
}

type server struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
	// EnvVars are the variables that Codex is to pass on. It keeps back all but a few.
	EnvVars []string `toml:"env_vars"`
}

func (s Setup) server() server {
	want := server{s.Program, []string{"mcp", "--client", s.Client}, []string{credentials.EnvToken, credentials.EnvURL, "XDG_CONFIG_HOME"}}
	if s.Client == "cursor" { // it starts servers outside the tree
		want.Args = append(want.Args, "--dir", "${workspaceFolder}")
	}
	return want
}

// Hook gives the line of shell that the client runs for an event.
func (s Setup) Hook() string { return termtext.Command([]string{s.Program}) + " hook " + s.Client }
