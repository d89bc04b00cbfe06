package bridge

import (
	"bytes"
	"context"
	"encoding/json"
)

// The tools on offer follow the caller's scopes, and a client lists them once.
// A server without sessions cannot tell it of a change, so the bridge does.

const listTools = `{"jsonrpc":"2.0","id":0,"method":"tools/list"}`

// watchTools sees each answer on its way to the client, and gives what to send.
func (b *Bridge) watchTools(ctx context.Context, m message, answer json.RawMessage) json.RawMessage {
	b.mu.Lock()
	version, listed := b.version, b.tools != nil
	b.mu.Unlock()
	switch {
	case m.Method == "initialize":
		return bytes.Replace(answer, []byte(`"tools":{}`), []byte(`"tools":{"listChanged":true}`), 1)
	case m.Method == "tools/list":
		b.noteTools(answer)
	case listed && version != "" && (m.Params.Name == "inbox" || m.Params.Name == "status"): // where an agent learns of a grant
		now, err := b.forward(ctx, message{ID: json.RawMessage("0"), Method: "tools/list"}, version, []byte(listTools))
		if err == nil && b.noteTools(now) {
			b.send(json.RawMessage(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`))
		}
	}
	return answer
}

// noteTools keeps the tools of a listing, and reports whether they differ from the last.
func (b *Bridge) noteTools(answer json.RawMessage) bool {
	var listing struct {
		Result struct {
			Tools json.RawMessage `json:"tools"`
		} `json:"result"`
	}
	if json.Unmarshal(answer, &listing) != nil || listing.Result.Tools == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	changed := !bytes.Equal(b.tools, listing.Result.Tools)
	b.tools = listing.Result.Tools
	return changed
}
