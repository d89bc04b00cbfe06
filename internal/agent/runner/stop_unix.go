//go:build unix

package runner

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// cancelOnInterrupt are the programs that have a server at work for them. TERM
// ends such a program and leaves its statement to commit, while INT cancels it.
var cancelOnInterrupt = []string{
	"psql", "pg_dump", "pg_restore", "vacuumdb", "reindexdb", "clusterdb", "pg_repack", "pgcli",
	"mysql", "mariadb", "mycli",
}

// ParseSignal reads a signal that can end a command, by its name or number.
func ParseSignal(name string) (syscall.Signal, error) {
	name = strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), "SIG")
	for _, sig := range []syscall.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGKILL} {
		if unix.SignalName(sig) == "SIG"+name || strconv.Itoa(int(sig)) == name {
			return sig, nil
		}
	}
	return 0, errors.New("must be INT, TERM, HUP, QUIT, USR1, USR2 or KILL")
}

// process is one of the machine's that has not ended.
type process struct {
	id, parent, group int
	name              string
	paused            bool
}

// processes are a command's process group, and the groups that its members have made, as timeout does.
type processes struct {
	first int // the command's own group

	mu     sync.Mutex
	groups []int
}

func newProcesses(group int) *processes { return &processes{first: group, groups: []int{group}} }

// stop returns once they are gone. Grace ends with the lease.
func (p *processes) stop(how Stop, lapsesAt time.Time) {
	p.ask(how.Signal)
	if !p.gone(time.Now().Add(min(how.Grace, time.Until(lapsesAt)))) {
		p.mu.Lock()
		p.signalAll(unix.SIGKILL)
		p.mu.Unlock()
		p.gone(time.Now().Add(killTime))
	}
}

// ask sends a signal that means to end, once the statements under way are cancelled. Meanwhile
// the rest are paused, so that no script goes on to its next step and no wrapper passes on a TERM.
func (p *processes) ask(sig syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cancelStatements(p.pause())
	p.signalAll(sig)
	p.signalAll(unix.SIGCONT)
}

// pause gives the members, which can now start no others.
func (p *processes) pause() (members []process) {
	for known := 0; known < len(p.groups); {
		known = len(p.groups)
		p.signalAll(unix.SIGSTOP)
		all := listProcesses()
		members = slices.DeleteFunc(slices.Clone(all), func(m process) bool { return !slices.Contains(p.groups, m.group) })
		for _, child := range all {
			if !slices.Contains(p.groups, child.group) && slices.ContainsFunc(members, child.isJobOf) {
				p.groups = append(p.groups, child.group)
			}
		}
	}
	return members
}

// isJobOf reports whether a process leads a group that it made under parent. A daemon, which has a session of its own, is no job.
func (c process) isJobOf(parent process) bool {
	if c.parent != parent.id || c.group != c.id {
		return false
	}
	session, err := unix.Getsid(c.id)
	return err == nil && session != c.id
}

// cancelStatements repeats INT, which is lost on a client that is starting up or between two statements.
func cancelStatements(members []process) {
	const poll, repeat = 10 * time.Millisecond, 20
	clients := slices.DeleteFunc(members, func(m process) bool { return !slices.Contains(cancelOnInterrupt, m.name) })
	for round, deadline := 0, time.Now().Add(cancelTime); len(clients) > 0 && time.Now().Before(deadline); round++ {
		if round%repeat == 0 {
			for _, c := range clients {
				_ = unix.Kill(c.id, unix.SIGINT) // it may just have ended
				_ = unix.Kill(c.id, unix.SIGCONT)
			}
		}
		time.Sleep(poll)
		clients = slices.DeleteFunc(clients, func(c process) bool {
			_, running := findProcess(c.id)
			return !running
		})
	}
}

// signalAll has no error to give: a group that has gone needs no signal.
func (p *processes) signalAll(sig syscall.Signal) {
	for _, group := range p.groups {
		_ = unix.Kill(-group, sig)
	}
}

// gone polls, since no system tells when the last member of a group has left.
func (p *processes) gone(by time.Time) bool {
	for ; p.alive(); time.Sleep(5 * time.Millisecond) {
		if !time.Now().Before(by) {
			return false
		}
	}
	return true
}

func (p *processes) alive() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.groups = slices.DeleteFunc(p.groups, func(group int) bool {
		if group != p.first {
			_, _ = unix.Wait4(-group, nil, unix.WNOHANG, nil) // an orphan of it may have become ours to reap
		}
		return errors.Is(unix.Kill(-group, 0), unix.ESRCH)
	})
	return len(p.groups) > 0
}
