package agentconf

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// Obstacle is one of a client's own settings that keeps the hook from running.
type Obstacle struct{ What, Mend string }

// Obstacles gives those in the user's settings, and in the settings of the folders.
func (s Setup) Obstacles(folders ...string) (found []Obstacle) {
	home, _ := os.UserHomeDir() // Files has complained of that
	dirs := []string{s.userDir(home)}
	for _, folder := range slices.Compact(folders) {
		dirs = append(dirs, filepath.Join(folder, "."+s.Client))
	}
	for _, dir := range dirs {
		switch s.Client {
		case "claude", "gemini":
			found = append(found, s.switchedOff(filepath.Join(dir, "settings.json"))...)
			found = append(found, s.switchedOff(filepath.Join(dir, "settings.local.json"))...)
		case "codex":
			found = append(found, codexOff(filepath.Join(dir, "config.toml"))...)
		}
	}
	if s.Client == "codex" && !codexTrusts(dirs[0]) {
		found = append(found, Obstacle{"Codex skips the hook until you trust it.", "Start codex, and trust it with /hooks."})
	}
	return found
}

func (s Setup) switchedOff(path string) []Obstacle {
	var settings struct {
		DisableAllHooks bool
		HooksConfig     struct {
			Enabled  *bool
			Disabled []string
		}
	}
	data, _ := os.ReadFile(path) // a file that the client cannot read switches nothing off
	if data, err := hujson.Standardize(data); err != nil || json.Unmarshal(data, &settings) != nil {
		return nil
	}
	switch config := settings.HooksConfig; {
	case settings.DisableAllHooks:
		return []Obstacle{{path + " switches all hooks off.", "Remove disableAllHooks there."}}
	case config.Enabled != nil && !*config.Enabled, slices.Contains(config.Disabled, s.Hook()):
		return []Obstacle{{path + " switches the hook off.", "Correct hooksConfig there."}}
	}
	return nil
}

type codexConfig struct {
	Features struct{ Hooks *bool }
	Hooks    struct {
		State map[string]struct {
			Hash    string `toml:"trusted_hash"`
			Enabled *bool
		}
	}
}

func readCodex(path string) (config codexConfig) {
	if data, err := os.ReadFile(path); err == nil {
		_ = toml.Unmarshal(data, &config) // Plan names the line
	}
	return config
}

func codexOff(path string) []Obstacle {
	if on := readCodex(path).Features.Hooks; on != nil && !*on {
		return []Obstacle{{path + " switches all hooks off.", "Remove features.hooks there."}}
	}
	return nil
}

// codexTrusts reports whether the user has trusted the hook. It cannot tell whether the hook has changed since.
func codexTrusts(dir string) bool {
	file := filepath.Join(dir, "hooks.json")
	var have struct {
		Hooks struct{ PreToolUse []hookGroup }
	}
	if data, err := os.ReadFile(file); err == nil {
		_ = json.Unmarshal(data, &have)
	}
	i := slices.IndexFunc(have.Hooks.PreToolUse, func(g hookGroup) bool {
		return len(g.Hooks) == 1 && strings.HasSuffix(g.Hooks[0].Command, " hook codex"+orDeny)
	})
	state := readCodex(filepath.Join(dir, "config.toml")).Hooks.State[fmt.Sprintf("%s:pre_tool_use:%d:0", file, i)]
	return state.Hash != "" && (state.Enabled == nil || *state.Enabled)
}

// Limits says what a client gives Commons no way to do.
func Limits(client string) []string {
	switch client {
	case "claude":
		return []string{
			"Claude Code runs no hook with --bare.",
			"A subagent in a worktree of its own calls the MCP tools as its session's agent.",
		}
	case "codex":
		return []string{
			"In its sandbox Codex cannot run commons commands. It has the MCP tools, and must be let out of the sandbox for commons run.",
			"Codex does not show the hook what it types into a command that is already running.",
		}
	case "gemini":
		return []string{
			"Gemini runs no hook and no MCP server in a folder that you have not trusted. Trust each worktree, or the folder above them.",
			"Gemini switches git's hooks off in its shell, so pre-commit does not check its commits.",
		}
	default:
		return []string{"Cursor gets no hook of its own, so nothing is enforced in it unless you also connect claude and let Cursor load third-party hooks."}
	}
}
