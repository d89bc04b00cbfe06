package connection

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// Run is one run of an agent's program. Its hook notes the folder whose agent it
// is, so that its commands act as that agent also after they have changed folder.
type Run struct {
	Program string
	ID      string // empty if it cannot be told
}

// programs mark the commands that they run with a variable. CLAUDECODE is not
// among these, since an IDE also sets it in the person's own terminal.
var programs = []struct {
	name, mark string
	ids        func() []string
}{
	{"claude", "CLAUDE_CODE_CHILD_SESSION", variables("CLAUDE_CODE_SESSION_ID")},
	{"codex", "CODEX_THREAD_ID", variables("CODEX_THREAD_ID", "CODEX_SESSION_ID")},
	{"gemini", "GEMINI_CLI", ancestors}, // it tells a command nothing of its session
	{"cursor", "CURSOR_AGENT", variables()},
}

func variables(names ...string) func() []string {
	return func() (values []string) {
		for _, name := range names {
			values = append(values, os.Getenv(name))
		}
		return values
	}
}

// ancestors names the processes above this one, nearest first.
func ancestors() (ids []string) {
	for pid := os.Getppid(); pid > 1; {
		parent, started, err := process(pid)
		if err != nil {
			break
		}
		ids, pid = append(ids, fmt.Sprint(pid, " ", started)), parent
	}
	return ids
}

// StartedBy reports whether a process is above this one. That ends when it does.
func StartedBy(program int) bool {
	for pid := os.Getppid(); pid > 0; {
		parent, _, err := process(pid)
		if err != nil {
			return false
		}
		if pid == program {
			return true
		}
		pid = parent
	}
	return false
}

// Under gives the run of the agent's program that started this process, if any.
// Where one program has started another, it is the one whose hook was noted last.
func Under() (run Run, under bool) {
	var latest time.Time
	for _, p := range programs {
		if os.Getenv(p.mark) == "" {
			continue
		}
		candidate := Served(p.name)
		if noted := candidate.noted(); !under || noted.After(latest) {
			run, under, latest = candidate, true, noted
		}
	}
	return run, under
}

// Served gives the run of a program that is known to have started this process.
func Served(program string) Run {
	for _, p := range programs {
		if p.name != program {
			continue
		}
		for _, id := range p.ids() {
			if run := (Run{program, id}); !run.noted().IsZero() {
				return run
			}
		}
	}
	return Run{Program: program}
}

// Hooked gives the run that sent an event with a session's id.
func Hooked(program, session string) Run {
	if program != "gemini" || session == "" {
		return Run{program, session}
	}
	_, started, err := process(os.Getppid())
	if err != nil {
		return Run{Program: program}
	}
	return Run{program, fmt.Sprint(os.Getppid(), " ", started)}
}

// Dirs gives the folders in which to look for the run's agent, for a command that stands in dir.
func (r Run) Dirs(dir string) []string {
	if tree, err := worktree.Find(dir); err == nil && r.read(tree.Root) != "" {
		return []string{tree.Root}
	}
	return []string{r.Home(), r.Project(), dir}
}

// Project gives the folder that the program says it was started in, or "".
func (r Run) Project() string { return os.Getenv(strings.ToUpper(r.Program) + "_PROJECT_DIR") }

// Home gives the folder whose agent the run is, or "".
func (r Run) Home() string { return r.read("") }

// Settle notes the folder whose agent the run is.
func (r Run) Settle(dir string) { r.write("", worktree.Real(dir)) }

// Branch notes that a subagent of the run works in a tree of its own, as that tree's agent.
func (r Run) Branch(tree worktree.Tree) { r.write(tree.Root, tree.Root) }

// keepNotes is far longer than a program runs. A run whose note is gone writes it again.
const keepNotes = 30 * 24 * time.Hour

func notesDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "commons", "runs")
}

func (r Run) file(note string) string {
	if r.ID == "" || notesDir() == "" {
		return ""
	}
	return filepath.Join(notesDir(), r.Program+"-"+digest(r.ID, note))
}

func (r Run) noted() time.Time {
	info, err := os.Stat(r.file(""))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (r Run) read(note string) string { return readNote(r.file(note)) }

func readNote(file string) (dir string) {
	if data, err := os.ReadFile(file); err == nil {
		_ = json.Unmarshal(data, &dir)
	}
	return dir
}

// write may fail unseen: a hook must work where it cannot write, and commands then go by their folder.
func (r Run) write(note, dir string) {
	if r.file(note) == "" || r.read(note) == dir {
		return
	}
	entries, _ := os.ReadDir(notesDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepNotes {
			_ = os.Remove(filepath.Join(notesDir(), entry.Name()))
		}
	}
	_ = credentials.SaveJSON(r.file(note), dir)
}

// LastRun gives when a program last began to call its hook in a tree, or the zero time.
func LastRun(program string, tree worktree.Tree) (last time.Time) {
	entries, _ := os.ReadDir(notesDir())
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), program+"-") || info.ModTime().Before(last) {
			continue
		}
		dir := readNote(filepath.Join(notesDir(), entry.Name()))
		if found, _ := worktree.Find(dir); dir != "" && (found.Root == tree.Root || dir == tree.Root) {
			last = info.ModTime()
		}
	}
	return last
}
