package hook

import (
	"strings"
	"testing"

	"example.org/commons/internal/agent/shellmatch"
)

func TestAPatchNamesFilesFromWhereItRuns(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: a.go\n*** End Patch\n"
	const apply = "apply_patch <<'EOF'\n" + patch + "EOF\n"
	for line, want := range map[string]string{
		apply:                                                      "/r/a.go",
		"cd sub && " + apply:                                       "/r/sub/a.go",
		"cd -- 'a b'; cd ../c/d\n" + apply:                         "/r/c/d/a.go",
		"cd /other && " + apply:                                    "/other/a.go",
		"(cd sub && make) && " + apply:                             "/r/a.go",
		"sh -c 'cd sub'; " + apply:                                 "/r/a.go",
		apply + "cd sub\n" + apply:                                 "/r/a.go /r/sub/a.go",
		"cd sub && apply_patch '" + patch + "'":                    "/r/sub/a.go",
		`bash -lc "cd sub && ` + apply + `"`:                       "/r/sub/a.go",
		"cd $WHERE && " + apply:                                    "",
		"cat > apply_patch.md <<EOF\n" + patch + "EOF":             "",
		"cd sub; apply_patch \"$(cat <<EOF\n" + patch + "EOF\n)\"": "/r/sub/a.go",
	} {
		commands, err := shellmatch.Parse(line)
		if got := strings.Join(Action{Command: line, Dir: "/r"}.patchedBy(commands), " "); got != want || err != nil {
			t.Errorf("%q patches %q, want %q (%v)", line, got, want, err)
		}
	}
}
