package applyfile_test

import (
	"fmt"
	"strings"
	"testing"

	"example.org/commons/internal/cli/applyfile"
)

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestAFileThatIsTooMuchIsRefused(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("#\n", 1<<20), "limit of 1048576 bytes"},
		{"[[board]]\n" + numbered("k%d=1\n", 90_000), "limit of 100 keys"},
		{"[[board]]\nname={" + numbered("k%d=1,", 90_000) + "z=1}", "limit of 100 keys"},
		{"[[board]]\n" + strings.Repeat("a.", 400_000) + "a=1", "limit of 100 keys"},
		{"[" + strings.Repeat("a.", 400_000) + "a]", "limit of 8 parts"},
		{numbered("[t%d]\n", 90_000), "limit of 7000 tables"},
		{"[[board]]\nname=" + strings.Repeat("[", 500_000) + strings.Repeat("]", 500_000), "nest"},
	} {
		if _, err := applyfile.Parse(c.text, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %.200v, want %s", c.text, err, c.want)
		}
	}
	largest := numbered("[[board]]\nname='b%d'\n", 1000) + numbered("[[resource]]\nname='r%d'\n[resource.match]\nrepo='x'\n", 1000)
	if _, err := applyfile.Parse(largest, nil); err != nil {
		t.Error(err)
	}
}
