package mcpapi_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.org/commons/api"
	st "example.org/commons/internal/servertest"
)

func TestOfficialTypeScriptClients(t *testing.T) {
	node := st.Program(t, "node")
	if _, err := os.Stat("testdata/client/node_modules"); err != nil {
		st.Lacks(t, "the MCP clients: run npm ci in internal/mcpapi/testdata/client")
	}
	binary := filepath.Join(t.TempDir(), "commons")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "example.org/commons/cmd/commons").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, library := range []string{"sdk", "client"} {
		t.Run(library, func(t *testing.T) {
			s := st.Start(t, st.Options{})
			scenario := exec.CommandContext(t.Context(), node, "testdata/client/scenario.mjs", library, binary)
			scenario.Env = append(os.Environ(), "COMMONS_URL="+s.URL, "COMMONS_TOKEN="+s.Token)
			if out, err := scenario.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			var actions []string
			for _, e := range st.Call(t, s.Operator, api.ListEvents, api.LogRequest{Actor: "dba", Action: "proposal"}).Events {
				actions = append(actions, e.Action)
			}
			if got := strings.Join(actions, " "); got != "proposal.approve proposal.approve proposal.veto" {
				t.Errorf("the log has the owner doing: %s", got)
			}
		})
	}
}
