package runner

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a command and all that it starts, as a job object. Windows has no
// TERM, so the group is ended at once.
type group struct {
	job    windows.Handle
	exited chan struct{} // closed once status is set
	status int

	interrupt interrupt
}

func start(cmd *exec.Cmd, _ Stop, _ watched, _ period) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job, exited: make(chan struct{})}
	// The job ends with our handle to it, even if we are killed.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console sends Ctrl-C to the command too
		err = g.launch(cmd)
	}
	if err != nil {
		_ = g.close()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the status says it
		g.status = cmd.ProcessState.ExitCode()
		close(g.exited)
	}()
	return g, nil
}

func (g *group) launch(cmd *exec.Cmd) error {
	err := cmd.Start()
	if err != nil {
		return err
	}
	handleErr := cmd.Process.WithHandle(func(process uintptr) { err = windows.AssignProcessToJobObject(g.job, windows.Handle(process)) })
	if err = errors.Join(handleErr, err); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

func (g *group) extend(period) {}

func (g *group) end() {
	_ = windows.TerminateJobObject(g.job, ExitStopped)
	g.gone(time.Now().Add(killTime))
}

func (g *group) gone(by time.Time) bool {
	select {
	case <-g.exited:
		return true
	case <-time.After(time.Until(by)):
		return false
	}
}

func (g *group) close() error {
	_ = windows.CloseHandle(g.job)
	return nil
}

// Raise does nothing, since no process ends by a signal here.
func (Ending) Raise() {}

// Assist does nothing, since the job object ends with the run.
func Assist([]string) {}

// ParseSignal takes any name, since no signal is sent.
func ParseSignal(string) (syscall.Signal, error) { return syscall.SIGTERM, nil }
