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
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // as the clients write it
	encoder.SetIndent(strings.Repeat("  ", depth), "  ")
	if err := encoder.Encode(v); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(d.newline)))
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

// inObject calls edit on the object at a path from the root.
func (d document) inObject(path []string, edit func(*hujson.Object) error) error {
	depth := len(path)
	if depth == 0 {
		return edit(d.root)
	}
	return d.inObject(path[:depth-1], func(parent *hujson.Object) error {
		fresh := &hujson.Object{AfterExtra: hujson.Extra(d.margin(depth))}
		return within(d, parent, path[depth-1], depth, fresh, func(o *hujson.Object) int { return len(o.Members) }, edit)
	})
}

func (d document) inList(o *hujson.Object, name string, depth int, edit func(*hujson.Array) error) error {
	return within(d, o, name, depth, &hujson.Array{AfterExtra: hujson.Extra(d.margin(depth))}, func(a *hujson.Array) int { return len(a.Elements) }, edit)
}

// set gives a member of o a value, and leaves one that is equal as it is written.
func (d document) set(o *hujson.Object, name string, want any, depth int) error {
	value, err := d.value(want, depth)
	if err != nil {
		return err
	}
	if slot := d.member(o, name, depth); !bytes.Equal(plain(*slot), plain(value)) {
		slot.Value = value.Value
	}
	return nil
}

func (d document) setUnlessSet(o *hujson.Object, name string, want any, depth int) error {
	if index(o, name) >= 0 {
		return nil
	}
	return d.set(o, name, want, depth)
}

func (d document) setAt(path []string, name string, want any) error {
	return d.inObject(path, func(o *hujson.Object) error { return d.set(o, name, want, len(path)+1) })
}

func plain(v hujson.Value) []byte {
	v = v.Clone()
	v.Minimize()
	return v.Pack()
}

// strict is for a client that ignores a whole file, hooks and all, for one comment or trailing comma.
func strict(edit func([]byte, bool) ([]byte, error)) func([]byte, bool) ([]byte, error) {
	return func(text []byte, on bool) ([]byte, error) {
		edited, err := edit(bytes.Clone(text), on)
		if err != nil || !on || len(bytes.TrimSpace(text)) == 0 {
			return edited, err
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
			line := bytes.Count(text[:syntax.Offset], []byte("\n")) + 1
			return nil, fmt.Errorf("line %d: a comment or a trailing comma makes the program ignore this file, and so every hook in it", line)
		}
		return edited, nil
	}
}
