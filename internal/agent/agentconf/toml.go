package agentconf

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// These mark the entry in files that any release wrote, so their words never change.
const (
	blockStart = "# Added by commons connect."
	blockEnd   = "# End of what commons connect added."
)

var (
	anyTable = regexp.MustCompile(`^\s*\[+("[^"]*"|'[^']*'|[\w. \t-])+\]+\s*(#.*)?\s*$`)
	ourTable = regexp.MustCompile(`^\s*\[\s*mcp_servers\.` + entry + `\s*([.\]])`)
)

// editTOML edits by lines, since writing the file anew would lose the user's comments.
func editTOML(want server) func([]byte, bool) ([]byte, error) {
	return func(text []byte, on bool) ([]byte, error) {
		old, present, err := serverOf(text)
		if err != nil {
			return nil, err
		}
		lacks := func(name string) bool { return !slices.Contains(old.EnvVars, name) }
		if on && old.Command == want.Command && slices.Equal(old.Args, want.Args) && !slices.ContainsFunc(want.EnvVars, lacks) {
			return text, nil
		}
		// Codex drops the comments when it writes its servers anew.
		ours := bytes.Contains(text, []byte(blockStart)) || slices.Contains(old.Args, "--client")
		if on && present && !ours {
			return nil, errors.New("it has an mcp_servers.commons of its own")
		}
		if ours {
			text = withoutEntry(text, on)
		}
		if !on {
			return text, nil
		}
		fields, err := toml.Marshal(server{want.Command, want.Args, append(old.EnvVars, slices.DeleteFunc(slices.Clone(want.EnvVars), func(name string) bool { return !lacks(name) })...)})
		if err != nil {
			return nil, err
		}
		newline := lineEnd(text)
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, newline...)
		}
		text = append(text, strings.ReplaceAll(blockStart+"\n[mcp_servers."+entry+"]\n"+string(fields)+blockEnd+"\n", "\n", newline)...)
		if _, _, err := serverOf(text); err != nil {
			return nil, errors.New("mcp_servers is an inline table, to which nothing can be added")
		}
		return text, nil
	}
}

func serverOf(text []byte) (s server, present bool, err error) {
	var have struct {
		Servers map[string]server `toml:"mcp_servers"`
	}
	err = toml.Unmarshal(text, &have)
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	s, present = have.Servers[entry]
	return s, present, err
}

// withoutEntry cuts by tables and not from mark to mark, because Codex adds tables
// of its own before a comment that ends the file.
func withoutEntry(text []byte, keepSubtables bool) (rest []byte) {
	cutting := false
	for line := range bytes.Lines(text) {
		trimmed := string(bytes.TrimSpace(line))
		if m := ourTable.FindSubmatch(line); m != nil {
			cutting = string(m[1]) == "]" || !keepSubtables
		} else if anyTable.Match(line) || trimmed == blockEnd {
			cutting = false
		}
		if trimmed != blockStart && trimmed != blockEnd && (!cutting || strings.HasPrefix(trimmed, "#")) {
			rest = append(rest, line...)
		}
	}
	return rest
}
