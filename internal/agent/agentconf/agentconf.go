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
	"slices"
	"strings"
)

// Clients are the programs that can be connected.
var Clients = []string{"claude", "codex", "gemini", "cursor"}

// entry is the name of Commons among a client's MCP servers.
const entry = "commons"

// File is one of a client's settings files.
type File struct {
	Path string
	// Shared is for a file whose entries serve all of the user's repositories.
	Shared bool
	// edit gives the file's text with Commons on or off.
	edit func(text []byte, on bool) ([]byte, error)
}

// Change is a file's new text. An empty one removes the file.
type Change struct {
	Path    string
	Created bool
	text    []byte
}

// Plan gives the changes that turn Commons on or off in files. It writes nothing.
func Plan(files []File, on bool) ([]Change, error) {
	var changes []Change
	for _, f := range files {
		old, err := os.ReadFile(f.Path)
		absent := errors.Is(err, fs.ErrNotExist)
		if absent && !on {
			continue
		} else if err != nil && !absent {
			return nil, err
		}
		bare := bytes.TrimPrefix(old, []byte("\ufeff"))
		text, err := f.edit(bytes.Clone(bare), on)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
		if bytes.Equal(text, bare) {
			continue
		}
		if len(text) > 0 {
			text = append(bytes.Clone(old[:len(old)-len(bare)]), text...)
		}
		changes = append(changes, Change{f.Path, absent, text})
	}
	return changes, nil
}

// Has reports whether Commons is in the file.
func (f File) Has() bool {
	changes, _ := Plan([]File{f}, false) // a file that cannot be read starts nothing
	return len(changes) > 0
}

// Apply makes the change, whole or not at all, since a running program may read
// the file. A link, as into a folder of dotfiles, stays a link.
func (c Change) Apply() error {
	path, mode := c.Path, fs.FileMode(0o600)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Lstat(c.Path); len(c.text) == 0 && err == nil && info.Mode().IsRegular() {
		err := os.Remove(path)
		if dir := filepath.Dir(c.Path); slices.Contains(Clients, strings.TrimPrefix(filepath.Base(dir), ".")) && strings.HasPrefix(filepath.Base(dir), ".") {
			_ = os.Remove(dir) // only if it is empty
		}
		return err
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if len(c.text) == 0 && filepath.Ext(c.Path) == ".json" {
		c.text = []byte("{}\n")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(path+".commons-new", c.text, mode); err != nil {
		return err
	}
	return os.Rename(path+".commons-new", path)
}

func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
