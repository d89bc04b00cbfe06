package shellmatch_test

import (
	"testing"

	"example.org/commons/internal/agent/shellmatch"
)

func FuzzCommands(f *testing.F) {
	for _, seed := range []string{`cd db && PGUSER=x /usr/bin/psql`, `bash -c "sudo -u x env -S 'a b'"`, `echo "psql`, "cat <<E\n$(a)\nE", "x=$((1/0)) {a,b}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		// A shell runs the first line before it reads the next, however broken that is.
		line := "psql -f up.sql\n" + rest
		commands, err := shellmatch.Parse(line)
		if _, found := commands.Match([]string{"psql *"}, nil); err == nil && !found {
			t.Errorf("%q hides its first command", line)
		}
	})
}
