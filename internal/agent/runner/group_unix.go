//go:build unix

package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// group is a command and all that it starts.
type group struct {
	*processes
	id        int
	exited    chan struct{} // closed once status and interrupt are set
	status    int
	interrupt interrupt
	cutShort  bool
	terminal  *terminal
	signals   chan os.Signal
	guard     *guard
}

func start(cmd *exec.Cmd, stop Stop, lease watched, p period) (*group, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	goAhead, err := holdBack(cmd, self)
	if err != nil {
		return nil, err
	}
	guard, err := postGuard(self)
	if err != nil {
		return nil, fmt.Errorf("starting the command's guard: %w", err)
	}
	g := &group{exited: make(chan struct{}), terminal: openTerminal(), signals: make(chan os.Signal, 8), guard: guard}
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
	err = cmd.Start()
	// Nothing may pause or end us while the command runs. This comes after the
	// start, or the command would inherit it.
	signal.Ignore(unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGPIPE)
	if err != nil {
		if cmd.SysProcAttr.Foreground {
			g.terminal.takeBack(false)
		}
		signal.Stop(g.signals)
		_ = guard.dismiss() // it had nothing to stop
		return nil, err
	}
	g.id, g.processes = cmd.Process.Pid, newProcesses(cmd.Process.Pid)
	guard.order(func(o *orders) { *o = orders{Run: os.Getpid(), Group: g.id, Stop: stop, Watched: lease, Period: p} })
	go g.reap(g.terminal.postWitness(g.id))
	go g.forward()
	goAhead()
	return g, nil
}

// forward passes on the signals that this process gets.
func (g *group) forward() {
	for sig := range g.signals {
		number, _ := sig.(syscall.Signal)
		if number == unix.SIGTERM || number == unix.SIGHUP {
			g.ask(number)
			continue
		}
		g.signal(number)
		g.signal(unix.SIGCONT)
	}
}

// reap collects the command's status, and any orphans of its group. It stands
// in for Cmd.Wait, which does not tell when a process is paused.
func (g *group) reap(w *witness) {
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
			g.noteExit(status, w.dismiss())
			running = false
			close(g.exited)
		case pid == w.pid:
			w.ended(status)
		}
	}
}

// noteExit takes a command that fails after a Ctrl-C as ended by it, since psql and others catch the signal.
func (g *group) noteExit(status unix.WaitStatus, ctrlC bool) {
	if g.status = status.ExitStatus(); status.Signaled() {
		g.status = 128 + int(status.Signal())
	}
	switch {
	case ctrlC && g.status != 0 && g.terminal.heldBy(g.id):
		g.interrupt = thisGroup
	case status.Signaled() && status.Signal() == unix.SIGINT:
		g.interrupt = thisProcess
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

func (g *group) extend(p period) { g.guard.order(func(o *orders) { o.Period = p }) }

func (g *group) end() {
	g.cutShort = true
	o := g.guard.order(func(o *orders) { o.Stopping = true })
	g.stop(o.Stop, o.Period.LapsesAt)
}

// close gives the guard's reason, if it was the guard that stopped the command.
func (g *group) close() error {
	stopped := g.guard.dismiss()
	signal.Stop(g.signals)
	close(g.signals)
	if g.terminal.heldBy(g.id) {
		g.terminal.takeBack(g.cutShort || stopped != nil)
	}
	return stopped
}

// Raise ends this process by INT if the job ended so, which is how a shell knows to leave its loop. Otherwise it returns.
func (e Ending) Raise() {
	if e.interrupt == nobody || signal.Ignored(os.Interrupt) {
		return
	}
	target := os.Getpid()
	if e.interrupt == thisGroup {
		target = -unix.Getpgrp()
	}
	signal.Reset(os.Interrupt)
	if unix.Kill(target, unix.SIGINT) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
}
