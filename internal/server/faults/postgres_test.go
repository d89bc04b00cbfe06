//go:build linux

package faults

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.org/commons/internal/server/servertest"
)

// postgres is a server of a test's own, on a socket in its own folder.
type postgres struct {
	bin, dir string
	owner    *syscall.Credential // it refuses to run as root
	cmd      *exec.Cmd
}

func newPostgres(t *testing.T) *postgres {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the PATH
	if len(found) == 0 {
		found = []string{servertest.Program(t, "initdb")}
	}
	p := &postgres{bin: filepath.Dir(found[len(found)-1]), dir: must(os.MkdirTemp("", "pg-"))}
	t.Cleanup(func() {
		p.crash()
		check(os.RemoveAll(p.dir))
	})
	if os.Geteuid() == 0 {
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check(os.Chown(p.dir, uid, gid))
	}
	if out, err := p.command("initdb", "-D", "data", "-U", "commons", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p.start()
	return p
}

func (p *postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(p.bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner, Pdeathsig: syscall.SIGQUIT}
	return cmd
}

func (p *postgres) url(database string) string {
	return "postgres://commons@/" + database + "?host=" + p.dir
}

// start gives the server a default that loses commits in a crash, which Commons must override.
func (p *postgres) start() {
	p.cmd = p.command("postgres", "-D", "data", "-k", p.dir, "-c", "listen_addresses=", "-c", "synchronous_commit=off", "-c", "wal_writer_delay=10s")
	check(p.cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgx.Connect(context.Background(), p.url("postgres"))
		if err == nil {
			check(conn.Close(context.Background()))
			return
		}
		if time.Now().After(deadline) {
			panic(err)
		}
	}
}

// signal reaches the server and each of its processes, which have sessions of their own.
func (p *postgres) signal(s syscall.Signal) {
	pid := p.cmd.Process.Pid
	check(syscall.Kill(pid, s))
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		// The state and the parent follow the name.
		if after := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(after) > 1 && after[1] == strconv.Itoa(pid) {
			_ = syscall.Kill(must(strconv.Atoi(filepath.Base(filepath.Dir(path)))), s) // it may have ended
		}
	}
}

// crash is an immediate shutdown: nothing is flushed, and the next start recovers from the WAL.
func (p *postgres) crash() {
	if p.cmd != nil {
		check(p.cmd.Process.Signal(syscall.SIGQUIT))
		_ = p.cmd.Wait()
		p.cmd = nil
	}
}
