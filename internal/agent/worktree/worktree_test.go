package worktree

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheNamesOfARepository(t *testing.T) {
	root := filepath.Join(Real(t.TempDir()), "checkout")
	if err := os.MkdirAll(filepath.Join(root, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	config := "[remote \"origin\"]\r\n\turl = git@Example.org:acme/shop.git\r\n[submodule \"lib\"]\n\turl = https://example.org/acme/lib\n"
	if err := os.WriteFile(filepath.Join(root, ".git/config"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	tree, err := Find(filepath.Join(root, "not/yet/made.go"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		root: true, "checkout": true, "example.org/acme/shop": true, "https://u:p@example.org/acme/shop.git/": true, "ssh://git@example.org:22/acme/shop": true, "acme/shop": true,
		"": false, "hop": false, "other.org/acme/shop": false, "acme/lib": false, filepath.Dir(root): false,
	} {
		if tree.Is(name) != want {
			t.Errorf("Is(%q) is not %t", name, want)
		}
	}
}
