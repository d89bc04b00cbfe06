package localserver

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached lets the server outlive the console that started it.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// terminate has no gentle way for a process without a console. What was acknowledged is on disk.
func terminate(p *os.Process) error { return p.Kill() }
