package servertest

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Build builds the program, in a folder of its own. It leaves out the debugger's tables, which take a third of the linker's time.
func Build(t testing.TB) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), "commons")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "example.org/commons/cmd/commons")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}
