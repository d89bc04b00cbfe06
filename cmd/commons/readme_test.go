//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.org/commons/internal/config"
	"example.org/commons/internal/servertest"
)

// TestReadmeWalkthrough runs the README's own commands. TestMain has put commons on the PATH.
func TestReadmeWalkthrough(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)go install ./cmd/commons\n(.*?)```").FindSubmatch(readme)
	if block == nil {
		t.Fatal("the README has no walkthrough")
	}
	// A reader copies the id, and is slower to veto than the command is to start.
	script := strings.NewReplacer(
		"commons approve ID", `ID=$(commons proposals --json | sed -E 's/[^0-9]*([0-9]+).*/\1/'); commons approve $ID`,
		"commons veto ID", "until COMMONS_TOKEN=$TOKEN commons gate staging-db; do kill -0 $!; done; commons veto $ID",
		" ID ", " $ID ",
	).Replace(string(block[1])) + "wait $! || echo run exited $?\n"

	dir := t.TempDir()
	s := servertest.Start(t, servertest.Options{Configure: func(cfg *config.Config) { cfg.Data = filepath.Join(dir, config.Default().Data) }})
	sh := exec.CommandContext(t.Context(), "sh", "-ec", script)
	sh.Dir = dir
	sh.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "COMMONS_URL=" + s.URL, "GORACE=atexit_sleep_ms=0"}
	if out, err := sh.CombinedOutput(); err != nil || !strings.Contains(string(out), "run exited 125") {
		t.Errorf("%v:\n%s", err, out)
	}
}
