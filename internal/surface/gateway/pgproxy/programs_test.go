//go:build linux

package pgproxy_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.org/commons/internal/server/servertest"
)

// TestRealPrograms gives PostgreSQL's own programs nothing but what commons env prints.
func TestRealPrograms(t *testing.T) {
	u, dir := newUpstream(t), filepath.Dir(servertest.Build(t))
	w := u.world(t, servertest.Options{})
	start := func(script string) (*exec.Cmd, *bytes.Buffer) {
		cmd, out := exec.CommandContext(t.Context(), "sh", "-ec", `eval "$(commons env)"; `+script), new(bytes.Buffer)
		path := strings.Join([]string{dir, u.Bin, os.Getenv("PATH")}, string(filepath.ListSeparator))
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + path, "HOME=" + dir, "COMMONS_URL=" + w.URL, "COMMONS_TOKEN=" + w.ada}
		cmd.Stdout, cmd.Stderr = out, out
		check(cmd.Start())
		return cmd, out
	}
	finish := func(cmd *exec.Cmd, out *bytes.Buffer, words ...string) {
		t.Helper()
		_ = cmd.Wait() // some are meant to fail
		for _, word := range words {
			if !strings.Contains(out.String(), word) {
				t.Errorf("%s\nlacks %q:\n%s", cmd.Args[2], word, out)
			}
		}
	}
	run := func(script string, words ...string) {
		t.Helper()
		cmd, out := start(script)
		finish(cmd, out, words...)
	}
	sleeping := func() {
		w.eventually("the statement runs", func() bool { return w.backends("wait_event = 'PgSleep'") == 1 })
	}

	run(`psql -Atc "SELECT 'rows: ' || count(*) FROM items"`, "rows: 100")
	run(`psql -c 'UPDATE items SET n = 1'`, "permission denied", "HINT:  Commons gave", "commons propose db")
	run(`psql -d other -c 'SELECT 1'`, "your databases are db", "HINT:")
	run(`pg_dump`, "COPY public.items", "\n100\t0\n", "dump complete")
	cmd, out := start(`exec psql -c 'SELECT pg_sleep(600)'`)
	sleeping()
	check(cmd.Process.Signal(syscall.SIGINT))
	finish(cmd, out, "canceling statement due to user request")

	l := w.lease()
	run(`pgbench -iq; for mode in simple extended prepared; do pgbench -M $mode -c 4 -t 25; done; psql -Atc "SELECT 'history: ' || count(*) FROM pgbench_history"`, "history: 100")
	run(`pg_dump -j 2 -Fd -f dump; pg_restore --clean -d db dump; echo hello > file; psql -c '\lo_import file' -c '\lo_list'`, "lo_import")

	cmd, out = start(`psql -c '` + longUpdate + `' -c 'UPDATE items SET n = 2'`)
	sleeping()
	w.veto(l)
	finish(cmd, out, "FATAL:  Commons:", "not today", "HINT:")
	w.untouched()
}
