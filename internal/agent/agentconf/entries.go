package agentconf

import (
	"encoding/json"
	"slices"
	"strings"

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

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	// OnFailure has Claude Code deny a call when the hook cannot run.
	OnFailure string `json:"onFailure,omitempty"`
}

type hookGroup struct {
	Hooks []handler `json:"hooks"`
}

// orDeny has Codex deny a call when the hook cannot run. Gemini does so by itself.
const orDeny = " || exit 2"

func (s Setup) handler(beforeTool bool) handler {
	h := handler{Type: "command", Command: s.Hook(), Timeout: hookSeconds}
	switch {
	case s.Client == "gemini":
		h.Timeout *= 1000
	case s.Client == "claude" && beforeTool:
		h.OnFailure = "block"
	case s.Client == "codex" && beforeTool:
		h.Command += orDeny
	}
	return h
}

// ours gives the handler in a group that calls Commons, or nil.
func (s Setup) ours(group hujson.Value) *hujson.Object {
	var g hookGroup
	if json.Unmarshal(plain(group), &g) != nil || len(g.Hooks) != 1 {
		return nil
	}
	command := strings.TrimSuffix(g.Hooks[0].Command, orDeny)
	if command != s.Hook() && (!strings.Contains(command, entry) || !strings.HasSuffix(command, " hook "+s.Client)) {
		return nil
	}
	if found := group.Find("/hooks/0"); found != nil {
		object, _ := found.Value.(*hujson.Object)
		return object
	}
	return nil
}

// hooks keeps one handler for each event. What its user has added to it stays.
func (s Setup) hooks(d document, on bool) error {
	const groupDepth, fieldDepth = 3, 6
	isOurs := func(group hujson.Value) bool { return s.ours(group) != nil }
	keep := func(groups *hujson.Array, want handler) error {
		if !on {
			groups.Elements = slices.DeleteFunc(groups.Elements, isOurs)
			return nil
		}
		i := slices.IndexFunc(groups.Elements, isOurs)
		if i < 0 {
			group, err := d.value(hookGroup{[]handler{want}}, groupDepth)
			group.BeforeExtra = hujson.Extra(d.margin(groupDepth))
			groups.Elements = append(groups.Elements, group)
			return err
		}
		have := s.ours(groups.Elements[i])
		if err := d.set(have, "command", want.Command, fieldDepth); err != nil || want.OnFailure == "" {
			return err
		}
		return d.setUnlessSet(have, "onFailure", want.OnFailure, fieldDepth)
	}
	return d.inObject([]string{"hooks"}, func(hooks *hujson.Object) error {
		for i, event := range s.events() {
			if err := d.inList(hooks, event, 2, func(groups *hujson.Array) error { return keep(groups, s.handler(i == 0)) }); err != nil {
				return err
			}
		}
		return nil
	})
}
