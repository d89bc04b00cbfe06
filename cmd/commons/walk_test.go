//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.org/commons/internal/server/servertest"
)

// wait is how long the reader waits for anything.
const wait = time.Minute

// terminal is a shell that a walk-through's reader has open.
type terminal struct {
	in io.Writer

	mu     sync.Mutex
	output strings.Builder
	read   int // how much of it the reader has been through
}

func (s *terminal) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.Write(p)
}

// see waits for something new on the screen, and gives all up to its end.
func (s *terminal) see(t *testing.T, pattern string) string {
	t.Helper()
	want := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(wait); ; time.Sleep(5 * time.Millisecond) {
		s.mu.Lock()
		fresh := s.output.String()[s.read:]
		s.mu.Unlock()
		if at := want.FindStringIndex(fresh); at != nil {
			s.read += at[1]
			return fresh[:at[1]]
		}
		if time.Now().After(deadline) {
			t.Fatalf("the terminal never showed %s, but:\n%s", pattern, fresh)
		}
	}
}

func (s *terminal) all() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.String()
}

// reader follows a walk-through, in a folder and a home of its own.
type reader struct {
	t         *testing.T
	dir       string
	env       []string
	terminals map[string]*terminal
}

func newReader(t *testing.T) *reader {
	home := t.TempDir()
	r := &reader{t: t, dir: t.TempDir(), terminals: map[string]*terminal{}, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=Reader", "GIT_AUTHOR_EMAIL=reader@example.org", "GIT_COMMITTER_NAME=Reader", "GIT_COMMITTER_EMAIL=reader@example.org",
	}}
	if err := os.CopyFS(filepath.Join(r.dir, "examples", "scan"), os.DirFS("../../examples/scan")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { // the server that init starts is no child of a terminal
		stop := exec.CommandContext(context.Background(), "commons", "server", "stop")
		stop.Env = r.env
		_ = stop.Run()
	})
	return r
}

func (r *reader) terminal(name string) *terminal {
	if s := r.terminals[name]; s != nil {
		return s
	}
	s, shell := &terminal{}, exec.CommandContext(context.Background(), "sh")
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = r.dir, r.env, s, s
	shell.SysProcAttr, shell.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	in, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		r.t.Fatal("cannot start a shell: ", err)
	}
	r.t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // the group that was made for it
		_ = shell.Wait()
	})
	s.in, r.terminals[name] = in, s
	return s
}

// copied puts in what the text tells its reader to copy from an earlier output.
func (r *reader) copied(commands string) string {
	for word, pattern := range map[string]string{"ID": `Proposal (\d+), revision`, "CODE": `(cmi_\w+)`} {
		for _, s := range r.terminals {
			if m := regexp.MustCompile(pattern).FindStringSubmatch(s.all()); m != nil {
				commands = regexp.MustCompile(`\b`+word+`\b`).ReplaceAllString(commands, m[1])
			}
		}
	}
	return commands
}

var block = regexp.MustCompile("(?s)```(sh|text)\n(?:# (\\w+)\n)?(.*?)\n```")

// follow types each sh block into its terminal. A text block after it is part of what a terminal
// must then show, with … for what is left out. Without one, each of the commands must succeed.
func (r *reader) follow(page string) {
	blocks := block.FindAllStringSubmatch(page, -1)
	var last *terminal
	for i, b := range blocks {
		kind, name, content := b[1], b[2], b[3]
		if name != "" {
			last = r.terminal(name)
		}
		if kind == "text" {
			last.see(r.t, "(?s)"+strings.ReplaceAll(regexp.QuoteMeta(content), "\n…\n", ".*?"))
			continue
		}
		commands := r.copied(content)
		// A reader is slower than a machine: the work has started by the time of the veto.
		if strings.HasPrefix(commands, "commons veto") {
			commands = r.copied("until commons proposal show ID | grep -q ': running'; do :; done\n") + commands
		}
		if i+1 < len(blocks) && blocks[i+1][1] == "text" {
			// Nor does a reader leave a terminal before its prompt is back, unless the command is to go on running.
			goesOn := regexp.MustCompile(`commons serve|serve_forever|--proposal \d+ -- sleep`).MatchString(commands)
			fmt.Fprintf(last.in, "{ %s\n} </dev/null; echo \"[end of %d]\"\n", commands, i)
			for deadline := time.Now().Add(wait); !goesOn && !strings.Contains(last.all(), fmt.Sprintf("[end of %d]", i)) && time.Now().Before(deadline); {
				time.Sleep(5 * time.Millisecond)
			}
			continue
		}
		fmt.Fprintf(last.in, "{ %s\n} </dev/null; echo \"[status $?]\"\n", strings.ReplaceAll(commands, "\n", " &&\n"))
		if shown := last.see(r.t, `\[status \d+\]`); !strings.HasSuffix(shown, "[status 0]") {
			r.t.Fatalf("%s\n%s", commands, shown)
		}
	}
}

// TestWalkThroughs follows each as it is written, but on free ports.
func TestWalkThroughs(t *testing.T) {
	for page, needs := range map[string][]string{"laptop": {"git"}, "sandboxes": {"curl", "python3"}, "logs": nil} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			for _, program := range needs {
				servertest.Program(t, program)
			}
			text, err := os.ReadFile("../../docs/walk-" + page + ".md")
			if err != nil || len(block.FindAll(text, -1)) == 0 {
				t.Fatal("there is nothing to follow: ", err)
			}
			ports := []string{"commons init\n", "commons init --listen 127.0.0.1:0\n"}
			for _, usual := range []string{"7420", "7421", "8000"} {
				ports = append(ports, usual, strings.TrimPrefix(servertest.FreeAddress(t), "127.0.0.1:"))
			}
			newReader(t).follow(strings.NewReplacer(ports...).Replace(string(text)))
		})
	}
}
