package pgtest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.org/commons/internal/server/servertest"
)

// Server has a socket in its own folder, on which it trusts the superuser commons. Over TCP it asks for a password.
type Server struct {
	Bin  string // the folder of PostgreSQL's programs
	Port int

	t        testing.TB
	dir      string
	settings []string
	owner    *syscall.Credential // it refuses to run as root
	cmd      *exec.Cmd
}

// New makes a server with settings of the form NAME=VALUE, and removes it when the test ends. It is not yet started.
func New(t testing.TB, settings ...string) *Server {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the PATH
	if len(found) == 0 {
		found = []string{servertest.Program(t, "initdb")}
	}
	dir, err := os.MkdirTemp("", "pg-") // a test's own folder is closed to other users, and too long for a socket
	s := &Server{Bin: filepath.Dir(found[len(found)-1]), Port: 5432, t: t, dir: dir, settings: settings}
	s.check(err)
	t.Cleanup(func() {
		s.Crash()
		s.check(os.RemoveAll(dir))
	})
	if os.Geteuid() == 0 {
		s.owner = s.nobody()
		s.own(dir)
	}
	initdb := s.command("initdb", "-D", "data", "-U", "commons", "--auth-local=trust", "--auth-host=scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return s
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) nobody() *syscall.Credential {
	nobody, err := user.Lookup("nobody")
	s.check(err)
	uid, err := strconv.ParseUint(nobody.Uid, 10, 32)
	s.check(err)
	gid, err := strconv.ParseUint(nobody.Gid, 10, 32)
	s.check(err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (s *Server) own(path string) {
	if s.owner != nil {
		s.check(os.Chown(path, int(s.owner.Uid), int(s.owner.Gid)))
	}
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(s.Bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner, Pdeathsig: syscall.SIGQUIT}
	return cmd
}

// WriteFile puts a file in the server's data folder.
func (s *Server) WriteFile(name string, data []byte) {
	path := filepath.Join(s.dir, "data", name)
	s.check(os.WriteFile(path, data, 0o600))
	s.own(path)
}

// URL gives the superuser's URL of a database.
func (s *Server) URL(database string) string {
	return "postgres://commons@/" + database + "?host=" + s.dir + "&port=" + strconv.Itoa(s.Port)
}

// Start starts the server, and waits until it answers.
func (s *Server) Start() {
	args := []string{"-D", "data", "-k", s.dir, "-p", strconv.Itoa(s.Port)}
	for _, setting := range slices.Concat([]string{"listen_addresses="}, s.settings) {
		args = append(args, "-c", setting)
	}
	s.cmd = s.command("postgres", args...)
	s.check(s.cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgx.Connect(context.Background(), s.URL("postgres"))
		if err == nil {
			s.check(conn.Close(context.Background()))
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatal(err)
		}
	}
}

// Reload has the server read its configuration again.
func (s *Server) Reload() { s.check(s.cmd.Process.Signal(syscall.SIGHUP)) }

// Signal reaches the server and each of its processes, which have sessions of their own.
func (s *Server) Signal(signal syscall.Signal) {
	pid := s.cmd.Process.Pid
	s.check(syscall.Kill(pid, signal))
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		// The state and the parent follow the name.
		if after := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(after) > 1 && after[1] == strconv.Itoa(pid) {
			child, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			s.check(err)
			_ = syscall.Kill(child, signal) // it may have ended
		}
	}
}

// Crash is an immediate shutdown: nothing is flushed, and the next start recovers from the WAL.
func (s *Server) Crash() {
	if s.cmd != nil {
		s.check(s.cmd.Process.Signal(syscall.SIGQUIT))
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}
