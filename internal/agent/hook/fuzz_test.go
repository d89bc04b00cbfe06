package hook

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

func FuzzEvents(f *testing.F) {
	f.Add("Bash", `{"command":["bash","-lc","psql 'a'"]}`)
	f.Add("apply_patch", `{"command":"*** Update File: ../a.go\n*** Move to: "}`)
	f.Add("write_file", `{"file_path":["a"]}`)
	cwd := f.TempDir()
	f.Fuzz(func(t *testing.T, tool, input string) {
		action := event{Cwd: cwd, Tool: tool, Input: json.RawMessage(input)}.action(t.Context())
		if action.Tools[0] != tool {
			t.Errorf("%q is taken for %q", tool, action.Tools)
		}
		for _, file := range action.Files {
			if !filepath.IsAbs(file) {
				t.Errorf("%s gives %q, which belongs to no tree", input, file)
			}
		}
	})
}
