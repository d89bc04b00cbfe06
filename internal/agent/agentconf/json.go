package agentconf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is a JSON file, with its order, spacing and comments.
type document struct {
	root    *hujson.Object
	newline string
}

type jsonEdit func(d document, on bool) error

func editJSON(edits ...jsonEdit) func([]byte, bool) ([]byte, error) {
	return func(text []byte, on bool) ([]byte, error) {
		if len(bytes.TrimSpace(text)) == 0 {
			if !on {
				return text, nil
			}
			text = []byte("{\n}\n")
		}
		value, err := hujson.Parse(text)
		if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
		root, ok := value.Value.(*hujson.Object)
		if !ok {
			return nil, errors.New("it must hold a JSON object")
		}
		before := len(root.Members)
		for _, edit := range edits {
			if err := edit(document{root, lineEnd(text)}, on); err != nil {
				return nil, err
			}
		}
		if text = value.Pack(); before > 0 && string(bytes.Join(bytes.Fields(text), nil)) == "{}" {
			return nil, nil
		}
		return text, nil
	}
}

func (d document) margin(depth int) string { return d.newline + strings.Repeat("  ", depth) }

// value writes v as it would stand at a depth.
func (d document) value(v any, depth int) (hujson.Value, error) {
	text, err := json.MarshalIndent(v, strings.Repeat("  ", depth), "  ")
	if err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(d.newline)))
}

func index(o *hujson.Object, name string) int {
	return slices.IndexFunc(o.Members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name })
}

func remove(o *hujson.Object, name string) {
	if i := index(o, name); i >= 0 {
		o.Members = slices.Delete(o.Members, i, i+1)
	}
}

// member gives a member of o, which it adds as null if there is none.
func (d document) member(o *hujson.Object, name string, depth int) *hujson.Value {
	if index(o, name) < 0 {
		o.Members = append(o.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: hujson.Extra(d.margin(depth)), Value: hujson.String(name)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
		})
	}
	return &o.Members[index(o, name)].Value
}

// within calls edit on the object or array of that name in o, which is fresh if
// there is none. It is dropped if the edit empties it, or leaves it fresh.
func within[T interface {
	*hujson.Object | *hujson.Array
	hujson.ValueTrimmed
}](d document, o *hujson.Object, name string, depth int, fresh T, size func(T) int, edit func(T) error) error {
	added := index(o, name) < 0
	slot := d.member(o, name, depth)
	old := slot.Value
	if old.Kind() == 'n' {
		slot.Value = fresh
	}
	inner, ok := slot.Value.(T)
	if !ok {
		return fmt.Errorf("%s has the wrong type of value", name)
	}
	before := size(inner)
	err := edit(inner)
	if size(inner) == 0 {
		if slot.Value = old; added || before > 0 {
			remove(o, name)
		}
	}
	return err
}

func (d document) inObject(name string, edit func(*hujson.Object) error) error {
	return within(d, d.root, name, 1, &hujson.Object{AfterExtra: hujson.Extra(d.margin(1))}, func(o *hujson.Object) int { return len(o.Members) }, edit)
}

// inList leaves want, or with on false nothing, in place of the elements that are ours.
func (d document) inList(o *hujson.Object, name string, depth int, want any, on bool, ours func(hujson.Value) bool) error {
	return within(d, o, name, depth, &hujson.Array{AfterExtra: hujson.Extra(d.margin(depth))}, func(a *hujson.Array) int { return len(a.Elements) }, func(a *hujson.Array) error {
		if !on {
			a.Elements = slices.DeleteFunc(a.Elements, ours)
			return nil
		}
		value, err := d.value(want, depth+1)
		if i := slices.IndexFunc(a.Elements, ours); i < 0 {
			value.BeforeExtra = hujson.Extra(d.margin(depth + 1))
			a.Elements = append(a.Elements, value)
		} else if !bytes.Equal(plain(a.Elements[i]), plain(value)) {
			a.Elements[i].Value = value.Value
		}
		return err
	})
}

func plain(v hujson.Value) []byte {
	v = v.Clone()
	v.Minimize()
	return v.Pack()
}

func serverEntry(want server) jsonEdit {
	return func(d document, on bool) error {
		return d.inObject("mcpServers", func(servers *hujson.Object) error {
			if !on {
				remove(servers, entry)
				return nil
			}
			slot := d.member(servers, entry, 2)
			// An entry that starts Commons keeps what its user has added, such as env.
			var have server
			if json.Unmarshal(plain(*slot), &have) == nil && have.Command == want.Command && slices.Equal(have.Args, want.Args) {
				return nil
			}
			value, err := d.value(want, 2)
			slot.Value = value.Value
			return err
		})
	}
}

// enabledEntry answers Claude Code's question whether to use the tree's server.
func enabledEntry(d document, on bool) error {
	return d.inList(d.root, "enabledMcpjsonServers", 1, entry, on, func(v hujson.Value) bool { return string(plain(v)) == `"`+entry+`"` })
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

type hookGroup struct {
	Hooks []handler `json:"hooks"`
}

func hookEntries(h handler, client string, events []string) jsonEdit {
	ours := func(v hujson.Value) bool {
		var g hookGroup
		return json.Unmarshal(plain(v), &g) == nil && len(g.Hooks) == 1 &&
			(g.Hooks[0] == h || strings.Contains(g.Hooks[0].Command, entry) && strings.HasSuffix(g.Hooks[0].Command, " hook "+client))
	}
	return func(d document, on bool) error {
		return d.inObject("hooks", func(hooks *hujson.Object) error {
			for _, event := range events {
				if err := d.inList(hooks, event, 2, hookGroup{[]handler{h}}, on, ours); err != nil {
					return err
				}
			}
			return nil
		})
	}
}
