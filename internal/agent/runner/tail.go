package runner

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"example.org/commons/internal/text/secrets"
	"example.org/commons/internal/text/termtext"
)

const (
	// MostTailLines bounds Job.Tail.
	MostTailLines = 200
	tailBytes     = 8 << 10
	// keptBytes is far more than is sent, so that a secret which begins before the tail is still recognised.
	keptBytes = 64 << 10
)

// tail passes a command's output on, and keeps its end. The nil tail keeps nothing.
type tail struct {
	lines   int
	inlets  []*os.File
	copying sync.WaitGroup

	mu   sync.Mutex
	kept []byte
}

// tailOf puts pipes between a command and this process's output, if any lines are wanted.
func tailOf(cmd *exec.Cmd, lines int) (*tail, error) {
	if lines == 0 {
		return nil, nil //nolint:nilnil // the nil tail is usable
	}
	t := &tail{lines: lines}
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		outlet, inlet, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		onward := *stream
		*stream, t.inlets = inlet, append(t.inlets, inlet)
		t.copying.Go(func() {
			// Once nobody reads our output, the command meets a broken pipe, as it would with no tail.
			_, _ = io.Copy(io.MultiWriter(t, onward), outlet)
			_ = outlet.Close()
		})
	}
	return t, nil
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - keptBytes; extra > keptBytes {
		t.kept = bytes.Clone(t.kept[extra:])
	}
	return len(p), nil
}

// drain waits until all that the command wrote has been passed on. A process
// that has slipped out of its group could keep a pipe open, so the wait has an end.
func (t *tail) drain(patience time.Duration) {
	if t == nil {
		return
	}
	for _, inlet := range t.inlets {
		_ = inlet.Close() // only our own copy
	}
	copied := make(chan struct{})
	go func() {
		t.copying.Wait()
		close(copied)
	}()
	select {
	case <-copied:
	case <-time.After(patience):
	}
}

// markdown gives the last lines as a block of code. environ is the command's.
func (t *tail) markdown(environ []string) string {
	if t == nil {
		return ""
	}
	t.mu.Lock()
	text := string(t.kept)
	t.mu.Unlock()
	text = secrets.Mask(secrets.MaskVariables(text, environ))
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\r\n"), "\n")
	lines = lines[max(len(lines)-t.lines, 0):]
	for i, line := range lines {
		lines[i] = termtext.Line(line[strings.LastIndexByte(line, '\r')+1:]) // a progress bar leaves only its last state
	}
	text = strings.Join(lines, "\n")
	if extra := len(text) - tailBytes; extra > 0 {
		text = "…" + strings.ToValidUTF8(text[extra:], "")
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return "The end of its output:\n\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}
