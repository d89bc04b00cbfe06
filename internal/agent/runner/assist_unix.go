//go:build unix

package runner

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// The first arguments with which a run starts this program again. They are no commands, and may change.
const (
	asGuard    = "__guard"
	asLauncher = "__launch"
)

// Assist does not return if args say that a run has started this process to assist it.
func Assist(args []string) {
	switch {
	case len(args) == 1 && args[0] == asGuard:
		runGuard()
		os.Exit(0)
	case len(args) > 3 && args[0] == asLauncher:
		if err := launch(args[1], args[2], args[3:]); err != nil {
			fmt.Fprintf(os.Stderr, "commons: cannot run %q: %v\n", args[2], err)
		}
		os.Exit(ExitCannotRun)
	}
}

// holdBack has cmd start as a launcher, which becomes the command at goAhead. The guard
// can only be told of a process that exists, and the run may be killed before it has done so.
func holdBack(cmd *exec.Cmd, self string) (goAhead func(), err error) {
	waits, tells, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// It is inherited under its own number. ExtraFiles would take 3, which the caller may have opened for the command.
	if _, err := unix.FcntlInt(waits.Fd(), unix.F_SETFD, 0); err != nil {
		return nil, err
	}
	cmd.Path, cmd.Args = self, append([]string{self, asLauncher, fmt.Sprint(waits.Fd()), cmd.Path}, cmd.Args...)
	return func() {
		_, _ = tells.WriteString("\n") // it cannot fail while we have the other end too
		_, _ = tells.Close(), waits.Close()
	}, nil
}

// launch returns only if the command does not run. With no go-ahead, nobody is left to tell.
func launch(descriptor, path string, args []string) error {
	var fd uintptr
	if _, err := fmt.Sscan(descriptor, &fd); err != nil {
		return err
	}
	waits := os.NewFile(fd, "go-ahead")
	if n, _ := waits.Read(make([]byte, 1)); n == 0 {
		return nil
	}
	if err := waits.Close(); err != nil {
		return err
	}
	return syscall.Exec(path, args, os.Environ())
}
