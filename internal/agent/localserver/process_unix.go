//go:build unix

package localserver

import (
	"os"
	"syscall"
)

// detached lets the server outlive the terminal that started it.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func terminate(p *os.Process) error { return p.Signal(syscall.SIGTERM) }
