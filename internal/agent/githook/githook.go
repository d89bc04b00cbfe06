// Package githook puts a command into one of git's hooks, and takes it out. A
// hook that was there keeps running, with the same input.
package githook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.org/commons/internal/agent/worktree"
	"example.org/commons/internal/text/termtext"
)

// The hooks that Commons has.
const (
	PreCommit  = "pre-commit"
	PreReceive = "pre-receive"
)

// These find our part of a hook that any release wrote, so their words never change.
const (
	begin = "# Added by commons hook install.\n"
	end   = "# End of what commons added.\n"
	bare  = "#!/bin/sh\n"
	// aside is where a hook goes that cannot take lines of shell.
	aside  = ".before-commons"
	chains = bare + `[ ! -x "$0` + aside + `" ] || exec "$0` + aside + `" "$@"` + "\n"
)

// Path gives the file of a hook of the repository around dir.
func Path(ctx context.Context, dir, hook string) (string, error) {
	hooks, err := worktree.Git(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return filepath.Join(hooks, hook), err
}

func block(hook string, command []string) string {
	if hook == PreCommit {
		return begin + termtext.Command(command) + " || exit\n" + end
	}
	return begin + "commons_refs=$(cat)\nprintf '%s\\n' \"$commons_refs\" | " + termtext.Command(command) + " || exit\n" +
		"exec <<COMMONS_REFS\n$commons_refs\nCOMMONS_REFS\n" + end
}

func without(script string) string {
	if before, rest, ok := strings.Cut(script, begin); ok {
		if _, after, ok := strings.Cut(rest, end); ok {
			return before + after
		}
	}
	return script
}

// Install makes the hook at path run command first. A shell script takes it in
// place, since many look at their own name and folder.
func Install(path string, command []string) error {
	script := bare
	if info, err := os.Lstat(path); err == nil {
		data, _ := os.ReadFile(path) // what cannot be read is moved aside
		script = without(string(data))
		isShell := regexp.MustCompile(`^#!.*\b(ba|da|k|z)?sh\b[^\r\n]*\n`).MatchString(script)
		if ours := script != string(data); !ours && (!isShell || !info.Mode().IsRegular() || info.Mode()&0o100 == 0) {
			if _, err := os.Lstat(path + aside); err == nil {
				return fmt.Errorf("%s is in the way. Remove it if it is no longer needed", path+aside)
			}
			if err := os.Rename(path, path+aside); err != nil {
				return err
			}
			script = chains
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	shebang, rest, _ := strings.Cut(script, "\n")
	return write(path, shebang+"\n"+block(filepath.Base(path), command)+rest)
}

// Uninstall leaves the hook at path as it was before Install.
func Uninstall(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	switch script := without(string(data)); {
	case err != nil || script == string(data):
		return err
	case script == bare:
		return os.Remove(path)
	case script == chains:
		return os.Rename(path+aside, path)
	default:
		return write(path, script)
	}
}

func write(path, script string) error {
	return os.WriteFile(path, []byte(script), 0o755) //nolint:gosec // Everyone who pushes runs it.
}
