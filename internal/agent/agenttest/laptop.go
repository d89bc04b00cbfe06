// Package agenttest runs the real Claude Code, Codex and Gemini CLI for tests,
// with the test in the place of their model. It needs no account, and gives the
// programs a home folder of their own. Only tests may import it.
package agenttest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Laptop is a person's machine: a home folder, and commons on the PATH.
type Laptop struct {
	// Dir holds the home folder, and whatever the test makes.
	Dir string
	// Commons is the program's file.
	Commons string

	t   *testing.T
	env []string
}

// NewLaptop makes a laptop with a repository in the folder shop, whose one commit has files.
func NewLaptop(t *testing.T, binary string, files ...string) *Laptop {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	l := &Laptop{Dir: dir, Commons: binary, t: t}
	l.env = []string{"HOME=" + l.Path("home"), "TMPDIR=" + l.Path("tmp"), "SHELL=/bin/bash", "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")}
	l.Write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n")
	// Codex runs commands in a login shell, which sets the PATH anew.
	l.Write("home/.bash_profile", "PATH="+filepath.Dir(binary)+":$PATH\n")
	l.Write("tmp/.keep", "")
	for _, p := range Programs {
		p.settings(l)
	}
	for _, file := range files {
		l.Write("shop/"+file, "old\n")
	}
	l.Run("shop", "git init -q -b main && git add . && git commit -qm start")
	t.Cleanup(func() {
		stop := exec.CommandContext(context.Background(), binary, "server", "stop")
		stop.Env = l.env
		_ = stop.Run() // the test may have started none
	})
	return l
}

// Path gives the place of a file or folder of the laptop.
func (l *Laptop) Path(name string) string { return filepath.Join(l.Dir, name) }

// Write writes a file, with the folders above it.
func (l *Laptop) Write(name, text string) {
	l.t.Helper()
	if err := os.MkdirAll(filepath.Dir(l.Path(name)), 0o700); err != nil {
		l.t.Fatal(err)
	}
	if err := os.WriteFile(l.Path(name), []byte(text), 0o600); err != nil {
		l.t.Fatal(err)
	}
}

// Read gives a file's text, which is empty if there is no such file.
func (l *Laptop) Read(name string) string {
	data, _ := os.ReadFile(l.Path(name))
	return string(data)
}

// Run is the person typing a line of shell in a folder. It must succeed.
func (l *Laptop) Run(dir, line string) string {
	l.t.Helper()
	cmd := exec.CommandContext(l.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = l.Path(dir), l.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		l.t.Fatalf("%s: %v: %s", line, err, out)
	}
	return string(out)
}
