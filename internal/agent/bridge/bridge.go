// Package bridge carries MCP between a client's standard streams and a server's
// /mcp. It passes messages on unchanged and keeps no session, so either side
// may be newer than it, and the server may restart.
package bridge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"

	"example.org/commons/api"
	"example.org/commons/internal/agent/credentials"
)

// The codes of JSON-RPC.
const (
	codeParse  = -32700
	codeServer = -32000
)

const (
	// longestLine is far above any server's limit, which has the better message.
	longestLine = 16 << 20
	// Calls in flight share roomBytes, and each counts as leastBytes or more. The next waits its turn.
	roomBytes  = 4 * longestLine
	leastBytes = roomBytes / 256
)

// Bridge serves one client.
type Bridge struct {
	// Identify is asked for each message, so that a renewed token is used at once.
	Identify func() (credentials.Credential, error)
	// Remedy says what to do about a server that cannot be reached.
	Remedy func(url string) string

	room *semaphore.Weighted

	mu      sync.Mutex
	out     io.Writer
	version string                        // that initialize agreed on
	calls   map[string]context.CancelFunc // by request id
}

// message is what the bridge needs to know of a client's message.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name      string          `json:"name"`
		URI       string          `json:"uri"`
		RequestID json.RawMessage `json:"requestId"`
		Meta      struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	} `json:"params"`
}

type reply struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  *result         `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

type result struct {
	Version string    `json:"protocolVersion,omitempty"`
	Type    string    `json:"resultType,omitempty"`
	IsError bool      `json:"isError"`
	Content []content `json:"content"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// Run serves until in ends and each request has been answered.
func (b *Bridge) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	b.out, b.calls, b.room = out, map[string]context.CancelFunc{}, semaphore.NewWeighted(roomBytes)
	var running sync.WaitGroup
	defer running.Wait()
	for lines := bufio.NewReader(in); ; {
		line, err := readLine(lines)
		if len(line) > longestLine {
			b.send(reply{JSONRPC: "2.0", Error: &failure{codeParse, fmt.Sprintf("the line is longer than the limit of %d MiB", longestLine>>20)}})
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			b.take(ctx, line, &running)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine reads a whole line, but stops keeping it once it is too long.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for {
		part, err := lines.ReadSlice('\n')
		if len(line) <= longestLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (b *Bridge) take(ctx context.Context, line []byte, running *sync.WaitGroup) {
	var m message
	if err := json.Unmarshal(line, &m); err != nil && m.Method == "" {
		b.send(reply{JSONRPC: "2.0", Error: &failure{codeParse, "each line must be one JSON-RPC message"}})
		return
	}
	if m.Method == "notifications/cancelled" {
		b.mu.Lock()
		// Hanging up is how the server learns of it, and hands out no lease.
		if cancel := b.calls[string(m.Params.RequestID)]; cancel != nil {
			cancel()
		}
		b.mu.Unlock()
	}
	if m.ID == nil || m.Method == "" { // a server without sessions has no use for these
		return
	}
	size := int64(max(len(line), leastBytes))
	if b.room.Acquire(ctx, size) != nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	b.calls[string(m.ID)] = cancel
	version := cmp.Or(m.Params.Meta.Version, b.version)
	running.Go(func() {
		defer b.room.Release(size)
		defer cancel()
		answer, err := b.forward(ctx, m, version, line)
		b.mu.Lock()
		delete(b.calls, string(m.ID))
		b.mu.Unlock()
		switch {
		case ctx.Err() != nil:
		case err == nil:
			b.send(answer)
		case m.Method == "tools/call": // a model is shown a tool's error, and seldom the protocol's
			b.send(reply{JSONRPC: "2.0", ID: m.ID, Result: &result{Type: "complete", IsError: true, Content: []content{{"text", err.Error()}}}})
		default:
			b.send(reply{JSONRPC: "2.0", ID: m.ID, Error: &failure{codeServer, err.Error()}})
		}
	})
}

func (b *Bridge) forward(ctx context.Context, m message, version string, line []byte) (json.RawMessage, error) {
	who, err := b.Identify()
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, who.URL+"/mcp", bytes.NewReader(line))
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"Authorization": "Bearer " + who.Token, "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
		"Mcp-Protocol-Version": version, "Mcp-Method": m.Method, "Mcp-Name": cmp.Or(m.Params.Name, m.Params.URI),
	} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(req) // follows no redirect, which could take the token elsewhere
	if err != nil {
		return nil, fmt.Errorf("cannot reach Commons at %s: %w. %s", who.URL, err, b.Remedy(who.URL))
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, fmt.Errorf("the answer from %s broke off: %w", who.URL, err)
	}
	var answer reply
	if json.Unmarshal(body, &answer) == nil && answer.JSONRPC != "" && bytes.Equal(answer.ID, m.ID) {
		if m.Method == "initialize" && answer.Result != nil {
			b.mu.Lock()
			b.version = answer.Result.Version
			b.mu.Unlock()
		}
		return body, nil
	}
	if problem := new(api.Error); json.Unmarshal(body, problem) == nil && problem.Code != "" {
		return nil, fmt.Errorf("%s: %w", problem.Code, problem)
	}
	return nil, fmt.Errorf("%s answered with status %d: %.200q", who.URL, resp.StatusCode, body)
}

// send writes one line. A client that has gone also ends the input.
func (b *Bridge) send(v any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	enc := json.NewEncoder(b.out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v)
}
