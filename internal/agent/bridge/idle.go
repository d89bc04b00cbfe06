package bridge

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// codeNoMethod is JSON-RPC's. It also sends a newer client back to initialize.
const codeNoMethod = -32601

// Idle serves a client that has no agent, by offering it nothing. An entry in the
// user's own settings starts in every folder, and must not fail where Commons is not wanted.
func Idle(in io.Reader, out io.Writer) error {
	for lines := bufio.NewReader(in); ; {
		line, err := readLine(lines)
		var m struct {
			ID     json.RawMessage `json:"id"`
			Method string          `json:"method"`
			Params struct {
				Version json.RawMessage `json:"protocolVersion"`
			} `json:"params"`
		}
		if json.Unmarshal(line, &m) == nil && m.ID != nil && m.Method != "" {
			if _, err := fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", m.ID, idleAnswer(m.Method, m.Params.Version)); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func idleAnswer(method string, version json.RawMessage) string {
	switch {
	case method == "initialize" && version != nil:
		return fmt.Sprintf(`"result":{"protocolVersion":%s,"capabilities":{"tools":{}},"serverInfo":{"name":"commons","version":"idle"}}`, version)
	case method == "tools/list":
		return `"result":{"tools":[]}`
	case method == "ping":
		return `"result":{}`
	}
	return fmt.Sprintf(`"error":{"code":%d,"message":"this folder is not connected to Commons; see commons connect --help"}`, codeNoMethod)
}
