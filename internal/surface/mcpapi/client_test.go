package mcpapi_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func nodeWithClients(t *testing.T) string {
	t.Helper()
	node := st.Program(t, "node")
	if _, err := os.Stat("testdata/client/node_modules"); err != nil {
		st.Lacks(t, "the MCP clients: run npm ci in internal/surface/mcpapi/testdata/client")
	}
	return node
}

// TestConformance runs the suite's scenarios that need no tools, prompts or resources of its own.
func TestConformance(t *testing.T) {
	node := nodeWithClients(t)
	if exec.CommandContext(t.Context(), node, "-e", "process.exit(fs.globSync ? 0 : 1)").Run() != nil {
		st.Lacks(t, "Node 22 or later")
	}
	s := st.Start(t, st.Options{})
	target, err := url.Parse(s.URL)
	if err != nil {
		t.Fatal(err)
	}
	// The suite cannot send a token. Host and Origin pass through as it sent them.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+s.Token)
	}})
	defer proxy.Close()
	suite, err := filepath.Abs("testdata/client/node_modules/@modelcontextprotocol/conformance/dist/index.js")
	if err != nil {
		t.Fatal(err)
	}
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		run := exec.CommandContext(t.Context(), node, suite, "server", "--url", proxy.URL+"/mcp", "--scenario", scenario)
		run.Dir = t.TempDir()
		if out, err := run.CombinedOutput(); err != nil || !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`).Match(out) {
			t.Errorf("%s: %v: %.3000s", scenario, err, out)
		}
	}
}

func TestOfficialTypeScriptClients(t *testing.T) {
	node := nodeWithClients(t)
	binary := st.Build(t)
	for _, way := range []string{"sdk http", "sdk stdio", "client http", "client stdio"} {
		t.Run(way, func(t *testing.T) {
			library, transport, _ := strings.Cut(way, " ")
			s := st.Start(t, st.Options{})
			scenario := exec.CommandContext(t.Context(), node, "testdata/client/scenario.mjs", library, transport, binary)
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
