//go:build unix

package runner

import (
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// terminal is the controlling terminal, which only one process group can read
// at a time. Where there is none, every call fails and no group holds it.
type terminal struct {
	fd    int
	modes *term.State // as they were before the command
}

func openTerminal() *terminal {
	fd, _ := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	modes, _ := term.GetState(fd)
	return &terminal{fd, modes}
}

func (t *terminal) heldBy(group int) bool {
	holder, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	return err == nil && holder == group
}

// interactive reports whether the command should have the terminal from its
// start. In a pipeline a pager may need it, so the command gets it only on asking.
func (t *terminal) interactive() bool {
	return t.heldBy(unix.Getpgrp()) && term.IsTerminal(unix.Stdin) && term.IsTerminal(unix.Stdout)
}

// takeBack also restores the modes after a command that was cut short, which
// may have left echo off.
func (t *terminal) takeBack(cutShort bool) {
	t.give(unix.Getpgrp())
	if cutShort && t.modes != nil {
		_ = term.Restore(t.fd, t.modes)
	}
}

func (t *terminal) give(group int) { _ = unix.IoctlSetPointerInt(t.fd, unix.TIOCSPGRP, group) }
