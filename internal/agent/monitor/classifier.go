package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/text/words"
)

const mostOutput = 8 << 20

// Classifier is an operator's program. It is run once for each batch, reads
// the posts as JSON Lines, and prints {"id", "reason"} for each that it objects to.
type Classifier struct {
	Command []string
	Timeout time.Duration
	Stderr  io.Writer
}

// objection is a classifier's reason to report a post.
type objection struct {
	post   int64
	reason string
}

// judge gives the objections that it could read, even with an error. Only with none has every post been judged.
func (c Classifier) judge(ctx context.Context, posts []api.Post) ([]objection, error) {
	var in bytes.Buffer
	lines := json.NewEncoder(&in)
	lines.SetEscapeHTML(false)
	for _, p := range posts {
		if err := lines.Encode(p); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("it did not finish in %s", c.Timeout))
	defer cancel()
	var out cappedBuffer
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &in, &out, c.Stderr, time.Second
	// It reads what agents wrote, and may be a model that they can talk round.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, credentials.EnvToken+"=") })
	failed := cmd.Run()
	objections, unreadable := readObjections(out.kept, posts)
	switch {
	case out.full:
		return objections, errTooMuch
	case failed != nil && ctx.Err() != nil:
		return objections, context.Cause(ctx)
	case failed != nil:
		return objections, failed
	}
	return objections, unreadable
}

var errTooMuch = fmt.Errorf("it printed more than %d MiB", mostOutput>>20)

type cappedBuffer struct {
	kept []byte
	full bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.kept)+len(p) > mostOutput {
		b.full = true
		return 0, errTooMuch
	}
	b.kept = append(b.kept, p...)
	return len(p), nil
}

// answer is what a classifier says of one post. Other fields are passed over.
type answer struct {
	ID     json.Number     `json:"id"`
	Reason json.RawMessage `json:"reason"`
}

// codeFence is what a model puts around its JSON.
var codeFence = regexp.MustCompile("(?m)^ *```\\w*")

// readObjections takes objects, or arrays of them, however they are laid out in lines.
func readObjections(output []byte, posts []api.Post) (found []objection, err error) {
	output = codeFence.ReplaceAll(bytes.TrimPrefix(output, []byte("\uFEFF")), nil)
	values := json.NewDecoder(bytes.NewReader(output))
	for {
		rest := bytes.TrimLeft(output[values.InputOffset():], " \t\r\n")
		if len(rest) == 0 {
			return found, nil
		}
		more, err := readValue(values, rest[0] == '[', posts)
		found = append(found, more...)
		if err != nil {
			line := 1 + bytes.Count(output[:len(output)-len(rest)], []byte("\n"))
			return found, fmt.Errorf("line %d of its output %w", line, err)
		}
	}
}

func readValue(values *json.Decoder, isArray bool, posts []api.Post) (found []objection, err error) {
	answers := make([]answer, 1)
	if isArray {
		err = values.Decode(&answers)
	} else {
		err = values.Decode(&answers[0])
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("is cut off")
	}
	if err != nil {
		return nil, errors.New(`is not JSON like {"id": 415, "reason": "…"}`)
	}
	for _, a := range answers {
		o, err := a.objection(posts)
		if err != nil {
			return found, err
		}
		if o.reason != "" {
			found = append(found, o)
		}
	}
	return found, nil
}

func (a answer) objection(posts []api.Post) (o objection, err error) {
	id, err := a.ID.Float64() // as a data frame may write it
	if err != nil {
		return o, errors.New(`has no "id"`)
	}
	i := slices.IndexFunc(posts, func(p api.Post) bool { return float64(p.ID) == id })
	if i < 0 {
		return o, fmt.Errorf("names post %s, which it was not given", words.Excerpt(a.ID.String(), 20))
	}
	if json.Unmarshal(a.Reason, &o.reason) != nil {
		return o, errors.New(`has no "reason" that is text, or null for a post that is fine`)
	}
	return objection{posts[i].ID, strings.TrimSpace(o.reason)}, nil
}
