//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestReadme types the README's walk-through into a shell, as its reader would.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```sh\ngo install ./cmd/commons\n(.*?)```").FindSubmatch(readme)
	if block == nil {
		t.Fatal("the README has no walk-through that starts with go install")
	}
	typed := strings.NewReplacer(" ID", " $ID", "commons-data/", "data/").Replace(string(block[1]))
	// The reader copies the proposal's id, and is slower than the command in the background.
	typed = regexp.MustCompile(`(?m)^.*commons propose .*$`).ReplaceAllString(typed, `ID=$$($0 | grep -o '[0-9][0-9]*' | head -n 1)`)
	typed = strings.ReplaceAll(typed, " &\n", " &\nuntil commons proposal show $ID | grep ': running'; do kill -0 $!; done\n")
	dir := t.TempDir()
	script := `serve
status 125 sh -e typed.sh
stderr 'it locks the table'
stdout 'The log verifies'
-- typed.sh --
` + typed + "wait $!\n"
	if err := os.WriteFile(filepath.Join(dir, "readme.txtar"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scriptParams(dir))
}
