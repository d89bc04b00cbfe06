package event_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/event"
)

// released gives the action and details of an event of each shape that format 1 wrote.
func released(t *testing.T) (events [][2]string) {
	t.Helper()
	text, err := os.ReadFile("testdata/format-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		action, details, _ := strings.Cut(strings.TrimSpace(line), " ")
		events = append(events, [2]string{action, details})
	}
	return events
}

func TestReleasedDetailsKeepTheirBytes(t *testing.T) {
	for _, stored := range released(t) {
		action, details := stored[0], stored[1]
		e, err := event.Decode(action, []byte(details))
		if err != nil {
			t.Fatal(err)
		}
		again, err := json.Marshal(e)
		if err != nil || string(again) != details {
			t.Errorf("%s was %s, and is now %s (%v)", action, details, again, err)
		}
		if name := event.Action(e); name != action && name != event.Group(action)+"." {
			t.Errorf("%s is read as %s", action, name)
		}
	}
}

func TestEveryTypeHasAnAction(t *testing.T) {
	declared := map[string]bool{}
	var types []string
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		declares := false
		ast.Inspect(file, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.CallExpr:
				if name, ok := n.Fun.(*ast.Ident); ok && name.Name == "declare" {
					declares = true
					declared[n.Args[0].(*ast.UnaryExpr).X.(*ast.CompositeLit).Type.(*ast.Ident).Name] = true
				}
			case *ast.TypeSpec:
				if _, isInterface := n.Type.(*ast.InterfaceType); declares && !isInterface {
					types = append(types, n.Name.Name)
				}
			}
			return true
		})
	}
	declared[reflect.TypeFor[event.Stopped]().Name()] = true // only a part of events
	if len(types) < 60 {
		t.Fatalf("found only %v", types)
	}
	for _, name := range types {
		if !declared[name] {
			t.Errorf("%s has no action: declare one", name)
		}
	}
}

func TestAnActionMayEndInAWordFromTheWire(t *testing.T) {
	for want, e := range map[string]event.Event{
		"moderation.hide": &event.Moderated{Act: api.ActHide},
		"ask.granted":     &event.AskClosed{State: api.AskGranted},
		"attention.mute":  &event.AttentionSet{Attention: api.Muted},
	} {
		if got := event.Action(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
