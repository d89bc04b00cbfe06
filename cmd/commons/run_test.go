//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sys/unix"

	"example.org/commons/api"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store/storetest"
)

// eventually waits for another process, which gives no signal.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func commandAs(t *testing.T, s *servertest.Server, token string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "COMMONS_URL="+s.URL, "COMMONS_TOKEN="+token, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestAStoppedPsqlChangesNoRow(t *testing.T) {
	url := storetest.PostgresURL(t)
	servertest.Program(t, "psql")
	db, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close(t.Context()) }()
	count := func(query string) (n int) {
		if err := db.QueryRow(t.Context(), query).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	// The update waits for a lock of ours, and would commit once we let go.
	const update = "UPDATE accounts SET paid = true WHERE (SELECT pg_advisory_xact_lock_shared(hashtext(current_schema))) IS NOT NULL"
	const sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = current_schema AND pid <> pg_backend_pid()"
	execute := func(sql string) {
		if _, err := db.Exec(t.Context(), sql); err != nil {
			t.Fatal(err)
		}
	}
	execute("CREATE TABLE accounts AS SELECT generate_series(1, 1000) AS id, false AS paid")
	c := db.Config()
	schema := c.RuntimeParams["search_path"]
	env := []string{
		"PGHOST=" + c.Host, fmt.Sprint("PGPORT=", c.Port), "PGUSER=" + c.User, "PGPASSWORD=" + c.Password, "PGDATABASE=" + c.Database,
		"PGAPPNAME=" + schema, "PGOPTIONS=-c search_path=" + schema, "UPDATE=" + update,
	}
	const nextStep = `; psql -c 'UPDATE accounts SET paid = true'`
	s := servertest.Start(t, servertest.Options{})
	dev := s.Agent("dev", "use:*")
	for i, c := range []struct {
		name    string
		command []string
		signal  syscall.Signal // to the run, in place of a veto
	}{
		{"by itself", []string{"psql", "-c", update}, 0},
		{"in a script", []string{"sh", "-c", `psql -c "$UPDATE"` + nextStep}, 0},
		{"in the background", []string{"sh", "-c", `psql -c "$UPDATE" & wait` + nextStep}, 0},
		{"from a pipe", []string{"sh", "-c", `printf '%s;\n' "$UPDATE" 'UPDATE accounts SET paid = true' | psql` + nextStep}, 0},
		{"under timeout", []string{"sh", "-c", `timeout 100 psql -c "$UPDATE"` + nextStep}, 0},
		{"with the run terminated", []string{"psql", "-c", update}, syscall.SIGTERM},
		{"with the run killed", []string{"sh", "-c", `psql -c "$UPDATE"` + nextStep}, syscall.SIGKILL},
	} {
		resource := fmt.Sprint("db-", i)
		servertest.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: resource, ReviewWindow: new(api.Duration(0))})
		p := servertest.Call(t, s.Client(dev), api.Propose, api.ProposeRequest{Resources: []string{resource}, Title: c.name, Plan: c.name})
		servertest.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 1})
		execute("SELECT pg_advisory_lock(hashtext(current_schema))")

		var output bytes.Buffer
		run := commandAs(t, s, dev, append([]string{"commons", "run", "--proposal", fmt.Sprint(p.ID), "--"}, c.command...)...)
		run.Env, run.Stderr = append(run.Env, env...), &output
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the update runs", func() bool { return count(sessions+" AND wait_event = 'advisory'") == 1 })
		if c.signal == 0 {
			servertest.Call(t, s.Operator, api.Veto, api.EndRequest{ID: p.ID, Reason: "Wrong table"})
		} else if err := run.Process.Signal(c.signal); err != nil {
			t.Fatal(err)
		}
		_ = run.Wait() // also for all that share its standard error
		execute("SELECT pg_advisory_unlock_all()")
		eventually(t, "psql's session ends", func() bool { return count(sessions) == 0 })
		if n := count("SELECT count(*) FROM accounts WHERE paid"); n != 0 || c.signal == 0 && run.ProcessState.ExitCode() != 125 {
			t.Fatalf("%s: %d rows changed, and the run ended with %v:\n%s", c.name, n, run.ProcessState, &output)
		}
	}
}

// openPty gives a terminal's keyboard, and the end that programs use.
func openPty(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)); err != nil {
		t.Fatal(err)
	}
	if terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	return keyboard, terminal
}

func TestCtrlCEndsALoopOfRuns(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	servertest.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease})
	const ready = `echo $0 >> steps; test $0 = 2 || while :; do sleep 0.1; done`
	for _, c := range []struct{ name, trap, redirect, want string }{
		{"dies of it", "", "", "1\n"},
		{"catches it and fails", `trap "exit 1" INT; `, "", "1\n"},
		{"does not have the terminal", `trap "exit 1" INT; `, "</dev/null", "1\n"},
		{"catches it and succeeds", `trap "exit 0" INT; `, "", "1\n2\n"},
	} {
		keyboard, terminal := openPty(t)
		loop := commandAs(t, s, s.Token, "bash", "-c", "for i in 1 2; do commons run --resource gpu -- sh -c '"+c.trap+ready+"' $i "+c.redirect+"; done")
		loop.Stdin, loop.Stdout, loop.Stderr = terminal, terminal, terminal
		loop.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		if err := loop.Start(); err != nil {
			t.Fatal(err)
		}
		steps := func() string {
			data, _ := os.ReadFile(filepath.Join(loop.Dir, "steps"))
			return string(data)
		}
		eventually(t, "the first step runs", func() bool { return strings.HasSuffix(steps(), "\n") })
		if _, err := keyboard.WriteString("\x03"); err != nil {
			t.Fatal(err)
		}
		if err := loop.Wait(); steps() != c.want {
			t.Errorf("a command that %s: the loop took the steps %q, and ended with %v", c.name, steps(), err)
		}
	}
}
