//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.org/commons/api"
	"example.org/commons/internal/server/servertest"
)

// scriptStopServer is "stopserver", which stops the server of commons init when the script ends.
func scriptStopServer(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Defer(func() { _ = ts.Exec("commons", "server", "stop") })
}

// BenchmarkHook times the built program as a whole process, against a server on the loopback interface.
func BenchmarkHook(b *testing.B) {
	s, repo, binary := servertest.Start(b, servertest.Options{}), b.TempDir(), filepath.Join(b.TempDir(), "commons")
	for _, args := range [][]string{{"go", "build", "-o", binary, "."}, {"git", "init", "-q", repo}} {
		if out, err := exec.CommandContext(b.Context(), args[0], args[1:]...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	servertest.Call(b, s.Operator, api.CreateResource, api.ResourceRequest{Name: "repo", Mode: api.ModeLease, Match: &api.Match{Repo: repo}})
	servertest.Call(b, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", Match: &api.Match{Commands: []string{"psql *"}}})
	env := []string{"HOME=" + b.TempDir(), "COMMONS_URL=" + s.URL, "COMMONS_TOKEN=" + s.Agent("ada", "use:*")}
	for _, c := range []struct{ name, tool, input string }{
		{"passes", "Bash", `{"command":"go test ./... | tail -n #"}`},
		{"denied", "Bash", `{"command":"cd db && psql -f #.sql"}`},
		{"edit", "Edit", `{"file_path":"main.go"}`},
		{"first_edit", "Edit", `{"file_path":"#.go"}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), binary, "hook", "claude")
				input := strings.ReplaceAll(c.input, "#", fmt.Sprint(len(times)))
				cmd.Env, cmd.Stdin = env, strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":%q,"tool_input":%s}`, repo, c.tool, input))
				began := time.Now()
				if out, err := cmd.CombinedOutput(); err != nil || (len(out) > 0) != (c.name == "denied") {
					b.Fatalf("%v: %s", err, out)
				}
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		})
	}
}
