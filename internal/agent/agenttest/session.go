package agenttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// patience is for one step of a program, on a loaded machine.
const patience = 2 * time.Minute

// Program is an agent's program, with the dialect in which it talks to its model.
type Program struct {
	// Name is what commons connect calls it.
	Name string

	// settings writes what its user would have set before commons connect.
	settings func(l *Laptop)
	// launch gives its arguments and variables for one turn.
	launch func(modelURL string) (args, env []string)
	// hear reads a request, and gives the result of the call with that id. main is false for a request beside the turn.
	hear func(body []byte, id string) (result string, main bool)
	// say answers a request with a call, or for nil with the end of the turn.
	say   func(w http.ResponseWriter, id string, c *call)
	shell func(line string) call
	edit  func(s *Session, file, from, to string) call
	tool  func(server, name string, args Args) call
}

// Programs are all that the tests run.
var Programs = []Program{Claude, Codex, Gemini}

// Args are a tool's arguments, whose names and types each tool decides.
type Args map[string]any

type call struct {
	namespace, name string
	args            Args
}

// Need skips the test if the program is not installed, or fails it in CI. It gives the program's file.
func (p Program) Need(t *testing.T) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	dir := filepath.Join(filepath.Dir(source), "testdata", "programs")
	file := filepath.Join(dir, "node_modules", ".bin", p.Name)
	if _, err := os.Stat(file); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("%s is missing. Install it with: npm ci --prefix %s", p.Name, dir)
	}
	return file
}

// Session is one run of a program. Each of its methods is one tool call by the
// model, and gives the result that the model would read.
type Session struct {
	laptop   *Laptop
	program  Program
	dir      string
	terminal *os.File // nil if it has none

	calls   chan *call
	results chan request
	ended   chan struct{}
	output  bytes.Buffer // of the program; to be read once it has ended

	last request

	mu   sync.Mutex
	made int // calls so far
}

// request is what a program sends to its model.
type request struct {
	body   string
	result string // of the last call
}

// Options are what a person adds when starting a program.
type Options struct {
	Args []string
	Env  []string
	// Terminal starts it as a person does, so that it stays after its turn. It is for Claude Code.
	Terminal bool
}

// Start starts a program in one of the laptop's folders, and returns when it first asks its model.
func (l *Laptop) Start(p Program, dir string, with Options) *Session {
	l.t.Helper()
	file := p.Need(l.t)
	s := &Session{laptop: l, program: p, dir: dir, calls: make(chan *call), results: make(chan request), ended: make(chan struct{})}
	model := httptest.NewServer(http.HandlerFunc(s.serve))
	args, env := p.launch(model.URL)
	if with.Terminal {
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-p" })
	}
	cmd := exec.CommandContext(l.t.Context(), file, append(args, with.Args...)...)
	cmd.Dir, cmd.Env = l.Path(dir), slices.Concat(l.env, env, with.Env)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	if err := s.launch(cmd, with.Terminal); err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() {
		<-s.ended
		model.CloseClientConnections()
		model.Close()
		if l.t.Failed() {
			l.t.Logf("%s in %s printed:\n%s", p.Name, dir, &s.output)
		}
	})
	s.result()
	return s
}

func (s *Session) launch(cmd *exec.Cmd, onTerminal bool) (err error) {
	if onTerminal {
		s.terminal, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 160})
	} else {
		cmd.Stdout, cmd.Stderr = &s.output, &s.output
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	go func() {
		defer close(s.ended)
		if onTerminal {
			_, _ = io.Copy(&s.output, s.terminal) // it fails once the program has gone
			_ = s.terminal.Close()
		}
		_ = cmd.Wait() // a program that ends early is reported by the call that waits for it
	}()
	return nil
}

// serve is the model: it hands the last call's result to the test, and answers with the test's next call.
func (s *Session) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	s.mu.Lock()
	defer s.mu.Unlock()
	result, main := s.program.hear(body, callID(s.made))
	if !main {
		s.program.say(w, "aside", nil)
		return
	}
	select {
	case s.results <- request{string(body), result}:
	case <-s.ended:
		return
	}
	select {
	case next := <-s.calls:
		s.made++
		s.program.say(w, callID(s.made), next)
	case <-s.ended:
	}
}

func callID(n int) string { return fmt.Sprint("call_", n) }

func (s *Session) result() string {
	t := s.laptop.t
	t.Helper()
	select {
	case s.last = <-s.results:
		return s.last.result
	case <-s.ended:
		t.Fatalf("%s ended in the middle of its turn", s.program.Name)
	case <-time.After(patience):
		t.Fatalf("%s did not come back to its model", s.program.Name)
	}
	return ""
}

func (s *Session) send(c *call) {
	select {
	case s.calls <- c:
	case <-s.ended:
	}
}

func (s *Session) do(c call) string {
	s.laptop.t.Helper()
	s.send(&c)
	return s.result()
}

// Shell runs a line with the program's shell tool.
func (s *Session) Shell(line string) string {
	s.laptop.t.Helper()
	return s.do(s.program.shell(line))
}

// Edit replaces a line of a file with the program's own tool for that.
func (s *Session) Edit(file, from, to string) string {
	s.laptop.t.Helper()
	return s.do(s.program.edit(s, file, from, to))
}

// unknownTool is how each program says that it has no tool of a name.
var unknownTool = regexp.MustCompile(`No such tool available|unsupported call|Tool ".*" not found`)

// Tool calls a tool of an MCP server. A program may begin its turn before a slow
// server has started, so like a model it tries again while the tool is unknown.
func (s *Session) Tool(server, name string, args Args) string {
	s.laptop.t.Helper()
	for deadline := time.Now().Add(patience / 4); ; {
		if result := s.do(s.program.tool(server, name, args)); !unknownTool.MatchString(result) || time.Now().After(deadline) {
			return result
		}
	}
}

// Call calls one of the program's own tools by its name.
func (s *Session) Call(name string, args Args) string {
	s.laptop.t.Helper()
	return s.do(call{name: name, args: args})
}

// Context gives all that the program sent with its last request to the model, as JSON.
func (s *Session) Context() string { return s.last.body }

// Idle ends the turn of a program that then stays.
func (s *Session) Idle() { s.send(nil) }

// Woken waits for an idle program to begin a turn.
func (s *Session) Woken() {
	s.laptop.t.Helper()
	s.result()
}

// Say answers without a call, which ends a subagent's turn or one that a hook prolongs, and gives the next result.
func (s *Session) Say() string {
	s.laptop.t.Helper()
	s.send(nil)
	return s.result()
}

// End ends the turn, and waits for the program to exit.
func (s *Session) End() {
	s.laptop.t.Helper()
	s.send(nil)
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.laptop.t.Fatalf("%s did not exit", s.program.Name)
	}
}

// event writes one server-sent event. format is JSON, with a %s for each value.
func event(w io.Writer, name, format string, values ...any) {
	for i, v := range values {
		values[i] = asJSON(v)
	}
	if name != "" {
		_, _ = fmt.Fprintf(w, "event: %s\n", name)
	}
	_, _ = fmt.Fprintf(w, "data: "+format+"\n\n", values...)
}

func asJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // only a test's own arguments come here
	}
	return string(data)
}

// text is a result, which a program sends as a string or as a list of parts.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, part := range parts {
		*t += text(part.Text + "\n")
	}
	return nil
}
