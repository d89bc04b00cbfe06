//go:build unix

package monitor_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/monitor"
	st "example.org/commons/internal/server/servertest"
)

// objects is a classifier that objects to the word "bad".
const objects = `sed -n 's/^{"id":\([0-9]*\),.*bad.*/{"id": \1, "reason": "Bad."}/p' "$1/in"`

type reading struct {
	*st.Server
	t           *testing.T
	folder      string
	ada, reader *client.Client
}

func newReading(t *testing.T) *reading {
	t.Parallel()
	r := &reading{Server: st.Start(t, st.Options{}), t: t, folder: t.TempDir()}
	r.ada = r.Client(r.Agent("ada"))
	r.reader = r.Client(st.Call(t, r.Operator, api.Spawn, api.SpawnRequest{Name: "reader", Kind: api.Monitor, Scopes: []string{"read:*"}}).Token)
	r.post("bad, and from before")
	check(r.read("exit 1"))
	return r
}

func (r *reading) post(bodies ...string) (last int64) {
	for _, body := range bodies {
		last = st.Call(r.t, r.ada, api.CreatePost, api.PostRequest{Board: "general", Body: body}).ID
	}
	return last
}

// how has a shell script judge the file $1/in.
func (r *reading) how(script string) monitor.Reading {
	return monitor.Reading{
		Classifier: monitor.Classifier{Command: []string{"sh", "-c", `tee -a "$1/all" >"$1/in"; ` + script, "sh", r.folder}, Timeout: time.Minute},
		Batch:      4, State: filepath.Join(r.folder, "place.json"), Once: true, Pauses: []time.Duration{0, 0},
	}
}

func (r *reading) run(ctx context.Context, how monitor.Reading) error {
	return monitor.Monitor{Client: r.reader, Heartbeat: time.Minute, Tell: r.t.Logf}.Posts(ctx, how)
}

func (r *reading) read(script string) error { return r.run(r.t.Context(), r.how(script)) }

func (r *reading) queue() string {
	var got []string
	for _, q := range st.Call(r.t, r.Operator, api.ListReports, api.Page{}).Queue {
		for _, report := range q.Reports {
			got = append(got, q.Post.Body+": "+report.Reason)
		}
	}
	return strings.Join(got, " | ")
}

func (r *reading) queued(want string) {
	r.t.Helper()
	if got := r.queue(); got != want {
		r.t.Errorf("the queue is %q, want %q", got, want)
	}
}

func TestPostsAreJudgedOnceAndEditsAgain(t *testing.T) {
	r := newReading(t)
	fine := r.post("a", "bad 1", "b", "c", "d")
	dismissed := r.post("e")
	st.Call(t, r.ada, api.EditPost, api.EditRequest{ID: dismissed, Body: "bad 2"})
	how := r.how(objects)
	how.Batch = 5
	check(r.run(t.Context(), how))
	r.queued("bad 1: Bad. | bad 2: Bad.")

	st.Call(t, r.Operator, api.Moderate, api.ActionRequest{Action: api.ActRestore, Post: dismissed, Reason: "Fine."})
	st.Call(t, r.ada, api.EditPost, api.EditRequest{ID: fine, Body: "bad 3"})
	check(r.read(objects))
	r.queued("bad 1: Bad. | bad 3: Bad.")
	if given := strings.Count(string(must(os.ReadFile(filepath.Join(r.folder, "all")))), "\n"); given != 7 {
		t.Errorf("the classifier was given %d posts, want the 6 and one edit", given)
	}
}

func TestABrokenClassifierLosesNothing(t *testing.T) {
	for fault, script := range map[string]string{
		"exit status 3":  objects + "| head -1; exit 3",
		"line 1":         "echo Sure, here is the JSON:",
		"cut off":        `printf '{"id": 1'`,
		"not given":      `echo '{"id": 1, "reason": "Any."}'`,
		`no "reason"`:    `cat "$1/in"`,
		"more than 8":    "yes",
		"did not finish": "exec sleep 60",
	} {
		t.Run(fault, func(t *testing.T) {
			r := newReading(t)
			r.post("bad 1", "a", "bad 2", "b", "bad 3")
			how := r.how(script)
			if fault == "did not finish" {
				how.Timeout = 50 * time.Millisecond
			}
			if err := r.run(t.Context(), how); !strings.Contains(fmt.Sprint(err), fault) {
				t.Errorf("got %v", err)
			}
			check(r.read(objects))
			r.queued("bad 1: Bad. | bad 2: Bad. | bad 3: Bad.")
		})
	}
}

func TestAPostThatUpsetsTheClassifierHoldsUpNoOther(t *testing.T) {
	r := newReading(t)
	r.post("bad 1", "poison", "a", "bad 2", "bad 3")
	check(r.read(`grep -q poison "$1/in" && exit 9; ` + objects))
	r.queued("bad 1: Bad. | poison: The classifier could not judge it: exit status 9. | bad 2: Bad. | bad 3: Bad.")
}

func TestAnOutageOfTheClassifierIsWaitedOut(t *testing.T) {
	r := newReading(t)
	r.post("a", "b", "c", "d", "bad", "e")
	check(r.read(`echo >>"$1/runs"; case $(($(wc -l <"$1/runs"))) in 2|3|4) exit 1;; esac; ` + objects))
	r.queued("bad: Bad.")
}

func TestAnswersAreReadAsMeant(t *testing.T) {
	r := newReading(t)
	want := ""
	for _, c := range [][2]string{
		{"\uFEFF\r\n{\"ID\": \"%d\", \"Reason\": \" Bad. \", \"score\": 0.9}\r\n\r\n", "Bad."},
		{"[\n  {\n    \"id\": %d.0,\n    \"reason\": \"Bad.\"\n  }\n]\n[]", "Bad."},
		{"```json\n{\"id\": %d, \"reason\": \"Bad.\"}\n```\n", "Bad."},
		{`{"id": %d, "reason": null}`, ""},
		{`{"id": %d, "reason": ""}`, ""},
		{`{"id": %d, "reason": "It has ghp_` + strings.Repeat("aB3dE6gH9", 4) + `"}`, "The classifier objects to it, in words that could not be stored (secret_detected)."},
	} {
		check(os.WriteFile(filepath.Join(r.folder, "out"), fmt.Appendf(nil, c[0], r.post("p")), 0o600))
		check(r.read(`cat "$1/out"`))
		if c[1] != "" {
			want += " | p: " + c[1]
		}
		r.queued(want[3:])
	}
}

func TestARunningMonitorReportsWhatArrives(t *testing.T) {
	r := newReading(t)
	ctx, stop := context.WithCancel(t.Context())
	how, ended := r.how(objects), make(chan error, 1)
	how.Once = false
	go func() { ended <- r.run(ctx, how) }()
	r.post("bad")
	for r.queue() == "" && len(ended) == 0 {
		st.Call(t, r.Operator, api.Whoami, api.None{})
	}
	stop()
	check(<-ended)
	r.queued("bad: Bad.")
}
