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
	if s.Client != "codex" {
		return found
	}
	const trust = "Start codex, and trust it with /hooks."
	if !codexTrusts(dirs[0], "PreToolUse", "pre_tool_use") {
		return append(found, Obstacle{"Codex skips the hook until you trust it.", trust})
	}
	if !codexTrusts(dirs[0], "Stop", "stop") {
		return append(found, Obstacle{"Codex skips the hook at the end of a turn until you trust it.", trust})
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

// codexTrusts reports whether the user has trusted the hook of an event, which has another
// name in the trust's key. It cannot tell whether the hook has changed since.
func codexTrusts(dir, event, key string) bool {
	file := filepath.Join(dir, "hooks.json")
	var have struct {
		Hooks map[string][]hookGroup
	}
	if data, err := os.ReadFile(file); err == nil {
		_ = json.Unmarshal(data, &have)
	}
	i := slices.IndexFunc(have.Hooks[event], func(g hookGroup) bool {
		return len(g.Hooks) == 1 && strings.HasSuffix(strings.TrimSuffix(g.Hooks[0].Command, orDeny), " hook codex")
	})
	state := readCodex(filepath.Join(dir, "config.toml")).Hooks.State[fmt.Sprintf("%s:%s:%d:0", file, key, i)]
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
			"Commons cannot wake Codex when it is idle.",
		}
	case "gemini":
		return []string{
			"Gemini runs no hook and no MCP server in a folder that you have not trusted. Trust each worktree, or the folder above them.",
			"Gemini switches git's hooks off in its shell, so pre-commit does not check its commits.",
			"Commons cannot wake Gemini when it is idle, or tell when it has compressed its context by itself.",
		}
	default:
		return []string{"Cursor gets no hook of its own, so nothing is enforced in it unless you also connect claude and let Cursor load third-party hooks."}
	}
}
