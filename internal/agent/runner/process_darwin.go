package runner

import (
	"golang.org/x/sys/unix"
)

// SSTOP and SZOMB in sys/proc.h.
const (
	paused = 4
	zombie = 5
)

func listProcesses() (all []process) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without them, all get the same signal
	for i := range infos {
		if p, running := processOf(&infos[i]); running {
			all = append(all, p)
		}
	}
	return all
}

func findProcess(id int) (p process, running bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return p, false
	}
	return processOf(info)
}

func processOf(info *unix.KinfoProc) (p process, running bool) {
	p = process{id: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid), name: unix.ByteSliceToString(info.Proc.P_comm[:])}
	p.paused = info.Proc.P_stat == paused
	return p, info.Proc.P_stat != zombie
}
