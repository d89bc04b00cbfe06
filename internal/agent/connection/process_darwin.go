package connection

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// process gives a process's parent, and a start time that tells it from an earlier one with its id.
func process(pid int) (parent int, started string, err error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, "", err
	}
	return int(info.Eproc.Ppid), fmt.Sprint(info.Proc.P_starttime.Nano()), nil
}
