package agentconf

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	// hookSeconds is well above the hook's own deadline, since a client lets a call through when it gives up.
	hookSeconds = 10
	// idleSeconds is how long after its last turn an agent can be woken.
	idleSeconds = 24 * 60 * 60
)

// What may follow the hook's command.
const (
	// orDeny has Codex deny a call when the hook cannot run. Gemini does so by itself.
	orDeny = " || exit 2"
	// orPass keeps Gemini from starting its turn over and over when the hook cannot run.
	orPass = "; exit 0"
	toWake = " --wake"
)

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	// OnFailure has Claude Code deny a call when the hook cannot run.
	OnFailure string `json:"onFailure,omitempty"`
	// Async and Rewake have Claude Code run it in the background, and start a turn if it exits 2.
	Async  bool `json:"async,omitempty"`
	Rewake bool `json:"asyncRewake,omitempty"`
}

type hookGroup struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// wantedHook is one of our handlers, and when the client is to run it.
type wantedHook struct {
	event, matcher string
	handler
}

func (s Setup) wantedHooks() []wantedHook {
	plain := handler{Type: "command", Command: s.Hook(), Timeout: hookSeconds}
	switch s.Client {
	case "claude":
		gate := plain
		gate.OnFailure = "block"
		wake := handler{Type: "command", Command: s.Hook() + toWake, Timeout: idleSeconds, Async: true, Rewake: true}
		return []wantedHook{
			{"PreToolUse", "", gate}, {"UserPromptSubmit", "", plain},
			{"SessionStart", "", plain}, {"SessionStart", "", wake},
			{"Stop", "", plain}, {"Stop", "", wake},
		}
	case "codex":
		gate := plain
		gate.Command += orDeny
		return []wantedHook{
			{"PreToolUse", "", gate}, {"PostToolUse", "", plain}, {"UserPromptSubmit", "", plain},
			{"SessionStart", "", plain}, {"Stop", "", plain},
		}
	case "gemini":
		plain.Timeout *= 1000
		end := plain
		end.Command += orPass
		return []wantedHook{
			{"BeforeTool", "", plain}, {"AfterTool", "", plain}, {"BeforeAgent", "", plain},
			{"SessionStart", "", plain}, {"AfterAgent", "", end},
			{"PreCompress", "manual", plain}, // it sends "auto" before every request, whether or not it then compresses
		}
	}
	return nil
}

// ours gives the handler in a group that calls Commons for the same job as want, or nil.
func (s Setup) ours(group hujson.Value, want handler) *hujson.Object {
	var g hookGroup
	if json.Unmarshal(plain(group), &g) != nil || len(g.Hooks) != 1 {
		return nil
	}
	command, wakes := strings.CutSuffix(g.Hooks[0].Command, toWake)
	if wakes != want.Rewake {
		return nil
	}
	command = strings.TrimSuffix(strings.TrimSuffix(command, orDeny), orPass)
	if command != s.Hook() && (!strings.Contains(command, entry) || !strings.HasSuffix(command, " hook "+s.Client)) {
		return nil
	}
	if found := group.Find("/hooks/0"); found != nil {
		object, _ := found.Value.(*hujson.Object)
		return object
	}
	return nil
}

// hooks keeps one of each wanted handler. What its user has added to it stays.
func (s Setup) hooks(d document, on bool) error {
	const groupDepth, fieldDepth = 3, 6
	keep := func(groups *hujson.Array, want wantedHook) error {
		isOurs := func(group hujson.Value) bool { return s.ours(group, want.handler) != nil }
		if !on {
			groups.Elements = slices.DeleteFunc(groups.Elements, isOurs)
			return nil
		}
		i := slices.IndexFunc(groups.Elements, isOurs)
		if i < 0 {
			group, err := d.value(hookGroup{want.matcher, []handler{want.handler}}, groupDepth)
			group.BeforeExtra = hujson.Extra(d.margin(groupDepth))
			groups.Elements = append(groups.Elements, group)
			return err
		}
		have := s.ours(groups.Elements[i], want.handler)
		if err := d.set(have, "command", want.Command, fieldDepth); err != nil || want.OnFailure == "" {
			return err
		}
		return d.setUnlessSet(have, "onFailure", want.OnFailure, fieldDepth)
	}
	return d.inObject([]string{"hooks"}, func(hooks *hujson.Object) error {
		for _, want := range s.wantedHooks() {
			if err := d.inList(hooks, want.event, 2, func(groups *hujson.Array) error { return keep(groups, want) }); err != nil {
				return err
			}
		}
		return nil
	})
}
