//go:build unix

package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	_ "modernc.org/sqlite"

	"example.org/commons/internal/server"
	"example.org/commons/internal/storage/store/storetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"commons": main})
}

// TestScripts runs each transcript against a server process of its own.
func TestScripts(t *testing.T) {
	params := scriptParams("testdata/script")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if os.Getenv("COMMONS_TEST_DATABASE") == "postgres" {
			env.Setenv(envDatabase, storetest.PostgresURL(t))
		}
		return setup(env)
	}
	testscript.Run(t, params)
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Condition: func(name string) (bool, error) {
			if program, ok := strings.CutPrefix(name, "lacks:"); ok {
				_, err := exec.LookPath(program)
				if os.Getenv("CI") != "" {
					return false, err
				}
				return err != nil, nil
			}
			if name != "postgres" {
				return false, errors.New("no condition " + name)
			}
			return os.Getenv("COMMONS_TEST_DATABASE") == "postgres", nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each command lingers for a second under -race
			env.Values[scriptServerKey{}] = &scriptServer{}
			// Without it, the search for an identity would leave the script's folder.
			return os.Mkdir(env.WorkDir+"/.git", 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":      scriptServe,
			"stopserver": scriptStopServer,
			"start":      scriptStart,
			"agent":      scriptAgent,
			"as":         scriptAs,
			"status":     scriptStatus,
			"capture":    scriptCapture,
			"await":      scriptAwait,
			"gone":       scriptGone,
			"sql":        scriptSQL,
			"upstream":   scriptUpstream,
			"occupy":     scriptOccupy,
		},
	}
}

type scriptServerKey struct{}

type scriptServer struct {
	cmd    *exec.Cmd
	listen string
}

var localAddress = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`)

// scriptServe is "serve", which starts a server on $WORK/data and sets
// COMMONS_URL, or "serve stop|kill|pause". A later start has the same address.
func scriptServe(ts *testscript.TestScript, _ bool, args []string) {
	s, _ := ts.Value(scriptServerKey{}).(*scriptServer)
	if len(args) == 1 {
		sig := map[string]syscall.Signal{"stop": syscall.SIGTERM, "kill": syscall.SIGKILL, "pause": syscall.SIGSTOP}[args[0]]
		ts.Check(s.cmd.Process.Signal(sig))
		if sig == syscall.SIGSTOP {
			return
		}
		if err := s.cmd.Wait(); sig == syscall.SIGTERM {
			ts.Check(err)
		}
		return
	}
	if s.listen == "" {
		s.listen = "127.0.0.1:0"
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, "commons", "serve", "--data", ts.MkAbs("data"), "--listen", s.listen)
	if ts.Getenv("UPSTREAM") != "" {
		cmd.Args = append(cmd.Args, "--gateway-http", "127.0.0.1:0", "--gateway-postgres", "127.0.0.1:0")
	}
	cmd.Env = []string{"HOME=" + ts.Getenv("HOME"), "GORACE=" + ts.Getenv("GORACE"), envDatabase + "=" + ts.Getenv(envDatabase)}
	if key := ts.MkAbs("data/signing.key"); ts.Getenv(envDatabase) != "" && os.Mkdir(ts.MkAbs("data"), 0o700) == nil {
		ts.Check(server.Keygen(key))
	}
	output, err := cmd.StdoutPipe()
	ts.Check(err)
	cmd.Stderr = cmd.Stdout
	ts.Defer(func() {
		cancel()
		_ = cmd.Wait()
	})
	ts.Check(cmd.Start())
	for lines := bufio.NewScanner(output); lines.Scan(); {
		ts.Logf("%s", lines.Text())
		if m := localAddress.FindStringSubmatch(lines.Text()); m != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			s.cmd, s.listen = cmd, m[1]
			ts.Setenv("COMMONS_URL", m[0])
			return
		}
	}
	ts.Fatalf("the server did not start")
}

// scriptUpstream is "upstream", which starts a web server at $UPSTREAM, and has later servers start with their gateways.
func scriptUpstream(ts *testscript.TestScript, _ bool, _ []string) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "served "+r.Method+" "+r.URL.Path+" with "+r.Header.Get("X-Key")+"\n")
	}))
	ts.Defer(upstream.Close)
	ts.Setenv("UPSTREAM", upstream.Listener.Addr().String())
}

// scriptOccupy is "occupy HOST:PORT", which listens there until the script ends.
func scriptOccupy(ts *testscript.TestScript, _ bool, args []string) {
	l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", args[0])
	if !errors.Is(err, syscall.EADDRINUSE) { // another test's connection will do as well
		ts.Check(err)
		ts.Defer(func() { _ = l.Close() })
	}
}

// scriptStart serves, and signs in as the first operator.
func scriptStart(ts *testscript.TestScript, _ bool, _ []string) {
	scriptServe(ts, false, nil)
	ts.Check(ts.Exec("commons", "login", "--token-file", "data/operator.token"))
}

// scriptAgent is "agent NAME FLAGS...", which spawns one and keeps its token in NAME.token.
func scriptAgent(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("commons", append([]string{"spawn"}, args...)...))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".token"), []byte(ts.ReadFile("stdout")), 0o600))
}

// scriptAs is "as NAME", which acts as that agent from here on, or "as operator".
func scriptAs(ts *testscript.TestScript, _ bool, args []string) {
	token := ""
	if args[0] != "operator" {
		token = strings.TrimSpace(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), args[0]+".token")))
	}
	ts.Setenv("COMMONS_TOKEN", token)
}

// scriptStatus is "status N COMMAND...", which expects exactly that exit status.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// scriptCapture is "capture VARIABLE [REGEXP]", which keeps the first group, or
// else the first number, of the last command's output.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	pattern := append(args, `(\d+)`)[1]
	m := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(ts.ReadFile("stdout"))
	if m == nil {
		ts.Fatalf("no match for %s", pattern)
	}
	ts.Setenv(args[0], m[1])
}

// scriptAwait is "await FILE [REGEXP]", which waits for another process to write there.
func scriptAwait(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(append(args, `\n`)[1])
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if data, _ := os.ReadFile(ts.MkAbs(args[0])); pattern.Match(data) {
			return
		}
	}
	ts.Fatalf("%s never matched %s", args[0], pattern)
}

// scriptGone is "gone FILE...", which expects the process whose id is in each file to have ended.
func scriptGone(ts *testscript.TestScript, neg bool, args []string) {
	for _, file := range args {
		pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(file)))
		ts.Check(err)
		if gone := errors.Is(syscall.Kill(pid, 0), syscall.ESRCH); gone == neg {
			ts.Fatalf("the process in %s: gone is %t", file, gone)
		}
	}
}

// scriptSQL is "sql STATEMENT", which must change a row in the server's database.
func scriptSQL(ts *testscript.TestScript, _ bool, args []string) {
	driver, source := "sqlite", ts.MkAbs("data/commons.db")
	if url := ts.Getenv(envDatabase); url != "" {
		driver, source = "pgx", url
	}
	db, err := sql.Open(driver, source)
	ts.Check(err)
	defer func() { ts.Check(db.Close()) }()
	result, err := db.ExecContext(context.Background(), args[0])
	ts.Check(err)
	if n, _ := result.RowsAffected(); n == 0 {
		ts.Fatalf("no row changed")
	}
}
