package servertest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// FreeAddress gives an address on loopback, for a program that cannot choose its own port.
func FreeAddress(t testing.TB) string {
	t.Helper()
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer free.Close()
	return free.Addr().String()
}

// Proxy runs a program at an address, on one of the files in examples/proxy or testdata with these changes, and waits until it is ready.
// The test's package must lie three folders deep.
func Proxy(t testing.TB, program, example, address string, changes *strings.Replacer, ready func() bool) {
	t.Helper()
	path := example
	if !strings.HasPrefix(example, "testdata/") {
		path = "../../../examples/proxy/" + example
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir, config := t.TempDir(), changes.Replace(string(text))
	file, args := filepath.Join(dir, filepath.Base(example)), []string(nil)
	switch filepath.Base(program) {
	case "nginx":
		paths := "access_log off;"
		for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
			paths += fmt.Sprintf("%s_temp_path %s/%[1]s;", kind, dir)
		}
		config = fmt.Sprintf("daemon off; master_process off; pid %s/pid; error_log stderr; events {} http { %s\n%s }", dir, paths, config)
		args = []string{"-e", "stderr", "-c", file}
	case "caddy":
		args = []string{"run", "--config", file}
	case "traefik":
		args = []string{"--entrypoints.web.address=" + address, "--providers.file.filename=" + file, "--global.checknewversion=false"}
	}
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil { //nolint:gosec // It is in the test's own folder.
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "XDG_CONFIG_HOME="+dir, "XDG_DATA_HOME="+dir), t.Output()
	cmd.Stdout = cmd.Stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait(); close(exited) }()
	t.Cleanup(func() { t.Log(<-exited) })

	// None of them says when it is ready.
	for poll, deadline := time.Tick(20*time.Millisecond), time.After(time.Minute); !ready(); {
		select {
		case err := <-exited:
			t.Fatalf("%s ended: %v", program, err)
		case <-deadline:
			t.Fatalf("%s did not start", program)
		case <-poll:
		}
	}
}
