//go:build unix

package runner

import (
	"io"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// witness is an idle process in the command's group. A terminal sends Ctrl-C only
// to the group that has it, and the command may catch it, so this is how we learn of it.
type witness struct {
	pid    int // 0 if there is none, or no longer
	input  io.Closer
	sawInt bool
}

func (t *terminal) postWitness(group int) *witness {
	if t.modes == nil {
		return &witness{}
	}
	cat := exec.Command("/bin/cat") //nolint:noctx // It ends with its input.
	cat.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	input, err := cat.StdinPipe()
	if err != nil || cat.Start() != nil {
		return &witness{}
	}
	return &witness{pid: cat.Process.Pid, input: input}
}

func (w *witness) ended(status unix.WaitStatus) {
	w.pid, w.sawInt = 0, status.Signaled() && status.Signal() == unix.SIGINT
}

// dismiss reports whether the group got an INT.
func (w *witness) dismiss() bool {
	if w.pid == 0 {
		return w.sawInt
	}
	_ = w.input.Close()
	_ = unix.Kill(w.pid, unix.SIGCONT) // it may have been paused with the group
	var status unix.WaitStatus
	if _, err := unix.Wait4(w.pid, &status, unix.WUNTRACED, nil); err == nil {
		w.ended(status)
	}
	return w.sawInt
}
