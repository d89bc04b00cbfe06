package agentconf

import (
	"slices"

	"github.com/tailscale/hujson"

	"example.org/commons/internal/agent/credentials"
)

// serverIn keeps the MCP entry in the object at a path. What its user has added to it, such as env, stays.
func (s Setup) serverIn(path ...string) jsonEdit {
	return func(d document, on bool) error {
		return d.inObject(path, func(servers *hujson.Object) error {
			if !on {
				remove(servers, entry)
				return nil
			}
			if i := index(servers, entry); i >= 0 {
				if have, ok := servers.Members[i].Value.Value.(*hujson.Object); !ok || index(have, "command") < 0 {
					remove(servers, entry) // it is for HTTP
				}
			}
			path := append(slices.Clone(path), entry)
			want := s.server()
			if err := d.setAt(path, "command", want.Command); err != nil {
				return err
			}
			if err := d.setAt(path, "args", want.Args); err != nil || s.Client != "gemini" {
				return err
			}
			// Gemini keeps back a variable that looks like a secret, unless the entry names it.
			return d.inObject(append(path, "env"), func(env *hujson.Object) error {
				return d.setUnlessSet(env, credentials.EnvToken, "${"+credentials.EnvToken+":-}", len(path)+2)
			})
		})
	}
}

// dropEnabled takes out, with the rest, an earlier release's answer to Claude Code's question whether to use the tree's server.
func dropEnabled(d document, on bool) error {
	if on {
		return nil
	}
	return d.inList(d.root, "enabledMcpjsonServers", 1, func(names *hujson.Array) error {
		names.Elements = slices.DeleteFunc(names.Elements, func(v hujson.Value) bool { return string(plain(v)) == `"`+entry+`"` })
		return nil
	})
}
