package agentconf

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// These find the block in files that any release wrote, so their words never change.
const (
	blockStart = "# Added by commons connect."
	blockEnd   = "# End of what commons connect added."
)

// editTOML keeps the entry between two comments, since writing the file anew would lose the user's own.
func editTOML(want server) func([]byte, bool) ([]byte, error) {
	return func(text []byte, on bool) ([]byte, error) {
		var have struct {
			Servers map[string]server `toml:"mcp_servers"`
		}
		if err := toml.Unmarshal(text, &have); err != nil {
			if e, ok := errors.AsType[*toml.DecodeError](err); ok {
				line, _ := e.Position()
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			return nil, err
		}
		old, present := have.Servers[entry]
		if on && old.Command == want.Command && slices.Equal(old.Args, want.Args) {
			return text, nil
		}
		newline := lineEnd(text)
		if before, rest, found := bytes.Cut(text, []byte(blockStart)); found {
			if _, after, found := bytes.Cut(rest, []byte(blockEnd)); found {
				text, present = slices.Concat(before, bytes.TrimPrefix(after, []byte(newline))), false
			}
		}
		if !on {
			return text, nil
		}
		if present {
			return nil, errors.New("it has an mcp_servers.commons of its own")
		}
		fields, err := toml.Marshal(want)
		if err != nil {
			return nil, err
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, newline...)
		}
		text = append(text, strings.ReplaceAll(blockStart+"\n[mcp_servers."+entry+"]\n"+string(fields)+blockEnd+"\n", "\n", newline)...)
		if toml.Unmarshal(text, &have) != nil {
			return nil, errors.New("mcp_servers is an inline table, to which nothing can be added")
		}
		return text, nil
	}
}
