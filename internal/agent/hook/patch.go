package hook

import (
	"path/filepath"
	"strings"

	"example.org/commons/internal/agent/shellmatch"
	"example.org/commons/internal/agent/worktree"
)

// patched gives the files that one of Codex's patches names.
func patched(patch string) (files []string) {
	for row := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if file, ok := strings.CutPrefix(strings.TrimSpace(row), header); ok {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

// patchedBy gives the files that a line's apply_patch commands change. Where their folder
// is not known they are left out, and claimed afterwards as any edit through the shell is.
func (a Action) patchedBy(commands shellmatch.Commands) (files []string) {
	readLine := false
	for _, c := range commands {
		if c.Program() != "apply_patch" && c.Program() != "applypatch" {
			continue
		}
		names := patched(c.Input + "\n" + strings.Join(c.Args[1:], "\n"))
		if len(names) == 0 && !readLine { // as in apply_patch "$(cat <<EOF
			names, readLine = patched(a.Command), true
		}
		dir, known := c.Dir()
		for _, name := range names {
			if known || filepath.IsAbs(name) {
				files = append(files, worktree.From(worktree.From(a.Dir, dir), name))
			}
		}
	}
	return files
}
