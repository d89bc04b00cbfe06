package agenttest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// isolated marks the copy of the test binary that runs inside the namespace.
const isolated = "COMMONS_TEST_ISOLATED"

// noLoopback is its status where the system gives a namespace, but no rights in it.
const noLoopback = 77

// Main runs a package's tests in a network namespace that has only loopback, so
// that the programs can reach nothing but the test's own servers. Where the
// system allows no such namespace, it says so and runs them as they are.
func Main(m *testing.M) int {
	if os.Getenv(isolated) != "" {
		if err := raiseLoopback(); err != nil {
			fmt.Fprintln(os.Stderr, "raising the loopback interface:", err)
			return noLoopback
		}
		return m.Run()
	}
	runtime.LockOSThread()                                                             // Pdeathsig follows the thread
	cmd := exec.CommandContext(context.Background(), "/proc/self/exe", os.Args[1:]...) //nolint:gosec // It is this test binary, with its own flags.
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == noLoopback {
		fmt.Fprintln(os.Stderr, "running without a network namespace:", err)
		return m.Run()
	}
	return cmd.ProcessState.ExitCode()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
