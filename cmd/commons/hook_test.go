//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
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
	s, repo, binary := servertest.Start(b, servertest.Options{}), b.TempDir(), servertest.Build(b)
	const fill = `git init -q "$0" && cd "$0" && seq 1000 | xargs touch -t 202001010000 && git add . && git -c user.name=a -c user.email=a@example.org commit -qm start`
	if out, err := exec.CommandContext(b.Context(), "sh", "-c", fill, repo).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	servertest.Call(b, s.Operator, api.CreateResource, api.ResourceRequest{Name: "repo", Mode: api.ModeLease, Match: &api.Match{Repo: repo}})
	servertest.Call(b, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", Match: &api.Match{Commands: []string{"psql *"}}})
	for _, resources := range []int{2, 5000} {
		addMatchingResources(b, s, resources-2)
		env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir(), "COMMONS_URL=" + s.URL, "COMMONS_TOKEN=" + s.Agent(fmt.Sprint("ada-", resources), "use:*")}
		for _, c := range []struct{ name, tool, input string }{
			{"passes", "Bash", `{"command":"go test ./... | tail -n #"}`},
			{"denied", "Bash", `{"command":"cd db && psql -f #.sql"}`},
			{"edit", "Edit", fmt.Sprintf(`{"file_path":"%d/main.go"}`, resources)},
			{"first_edit", "Edit", fmt.Sprintf(`{"file_path":"%d/#.go"}`, resources)},
		} {
			b.Run(fmt.Sprint(resources, "/", c.name), func(b *testing.B) {
				var times []time.Duration
				var cpu time.Duration
				for b.Loop() {
					cmd := exec.CommandContext(b.Context(), binary, "hook", "claude")
					input := strings.ReplaceAll(c.input, "#", fmt.Sprint(time.Now().UnixNano()))
					cmd.Env, cmd.Stdin = env, strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":%q,"tool_input":%s}`, repo, c.tool, input))
					began := time.Now()
					if out, err := cmd.CombinedOutput(); err != nil || (len(out) > 0) != (c.name == "denied") {
						b.Fatalf("%v: %s", err, out)
					}
					times = append(times, time.Since(began))
					cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				}
				slices.Sort(times)
				b.ReportMetric(times[0].Seconds()*1000, "best-ms")
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
				b.ReportMetric(cpu.Seconds()*1000/float64(len(times)), "cpu-ms")
			})
		}
	}
}

// addMatchingResources adds resources that match commands, tools and other repositories, in turn.
func addMatchingResources(b *testing.B, s *servertest.Server, n int) {
	b.Helper()
	var in api.ApplyRequest
	for i := range n {
		name := fmt.Sprint("service-", i)
		matches := []api.Match{
			{Commands: []string{"kubectl * --context=" + name + " *", "deploy " + name + " *"}},
			{Tools: []string{"mcp__" + name + "__*"}},
			{Repo: "example.org/team/" + name},
			{Repo: "/srv/git/" + name},
		}
		in.Resources = append(in.Resources, api.ResourceRequest{Name: name, Match: &matches[i%len(matches)]})
	}
	for some := range slices.Chunk(in.Resources, 500) {
		servertest.Call(b, s.Operator, api.Apply, api.ApplyRequest{Resources: some})
	}
}
