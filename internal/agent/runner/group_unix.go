//go:build unix

package runner

import (
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// group is a command and all that it starts, as a process group.
type group struct {
	id       int
	exited   chan struct{} // closed once status is set
	status   int
	cutShort bool
	terminal *terminal
	signals  chan os.Signal
	dismiss  func()
}

func start(cmd *exec.Cmd, grace time.Duration) (*group, error) {
	g := &group{exited: make(chan struct{}), terminal: openTerminal(), signals: make(chan os.Signal, 8)}
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(g.signals, sig)
		}
	}
	adoptOrphans()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if g.terminal.interactive() {
		cmd.SysProcAttr.Foreground, cmd.SysProcAttr.Ctty = true, g.terminal.fd
	}
	err := cmd.Start()
	// Nothing may pause or end us while the command runs. This comes after the
	// start, or the command would inherit it.
	signal.Ignore(unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGPIPE)
	if err != nil {
		if cmd.SysProcAttr.Foreground {
			g.terminal.takeBack(false)
		}
		signal.Stop(g.signals)
		return nil, err
	}
	g.id = cmd.Process.Pid
	g.dismiss = postGuard(g.id, grace)
	go g.reap()
	go func() {
		for sig := range g.signals {
			if number, ok := sig.(syscall.Signal); ok {
				g.signal(number)
				g.signal(unix.SIGCONT)
			}
		}
	}()
	return g, nil
}

// reap collects the command's status, and any orphans of its group. It stands
// in for Cmd.Wait, which does not tell when a process is paused.
func (g *group) reap() {
	target := -g.id
	for running := true; ; {
		var status unix.WaitStatus
		pid, err := unix.Wait4(target, &status, unix.WUNTRACED, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil && running && target != g.id:
			target = g.id // it has left its group
		case err != nil:
			if running {
				g.status = ExitStopped
				close(g.exited)
			}
			return
		case status.Stopped():
			go g.resume(status.StopSignal())
		case pid == g.id:
			if g.status = status.ExitStatus(); status.Signaled() {
				g.status = 128 + int(status.Signal())
			}
			running = false
			close(g.exited)
		}
	}
}

// resume does a shell's part for a command that the terminal has paused.
func (g *group) resume(cause syscall.Signal) {
	switch cause {
	case unix.SIGTSTP:
		// Ctrl-Z is undone: we cannot pause with the command and still answer for it.
	case unix.SIGTTIN, unix.SIGTTOU:
		for !g.terminal.heldBy(g.id) && !g.terminal.heldBy(unix.Getpgrp()) {
			select {
			case <-g.exited:
				return
			case <-time.After(100 * time.Millisecond): // until we are brought to the foreground
			}
		}
		g.terminal.give(g.id)
	default:
		return
	}
	g.signal(unix.SIGCONT)
}

// signal has no error to give: a group that has gone needs no signal.
func (g *group) signal(sig syscall.Signal) { _ = unix.Kill(-g.id, sig) }

func (g *group) terminate() {
	g.cutShort = true
	g.signal(unix.SIGTERM)
	g.signal(unix.SIGCONT) // a paused process cannot clean up
}

func (g *group) kill() { g.signal(unix.SIGKILL) }

func (g *group) alive() bool { return !errors.Is(unix.Kill(-g.id, 0), unix.ESRCH) }

func (g *group) close() {
	g.dismiss()
	signal.Stop(g.signals)
	close(g.signals)
	if g.terminal.heldBy(g.id) {
		g.terminal.takeBack(g.cutShort)
	}
}

// postGuard starts a shell that ends the group if this process dies first, as
// when an agent's harness kills it on a timeout. Without a shell there is no guard.
func postGuard(group int, grace time.Duration) (dismiss func()) {
	const script = `read -r _ || { kill -s TERM -- "-$1" && sleep "$2"; kill -s KILL -- "-$1"; }`
	guard := exec.Command("/bin/sh", "-c", script, "commons-run-guard", strconv.Itoa(group), strconv.Itoa(int(math.Ceil(grace.Seconds())))) //nolint:noctx // a fixed script, which must outlive us
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(lifeline, "\n") // fails only if the guard has gone
		_ = guard.Wait()
	}
}
