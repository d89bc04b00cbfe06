package main

import (
	"encoding"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.org/commons/internal/cli"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

// surface is all that a program can be written against, as the binary itself describes it.
type surface struct {
	operations []operation
	replies    map[string]*schema
	tools      []tool
	commands   []*cobra.Command
	keys       []string // of the config file
}

type schema struct {
	Ref         string `json:"$ref"`
	Type        string
	Description string
	Enum        []string
	Items       *schema
	Properties  map[string]*schema
	Required    []string
}

func (s *schema) kind() string {
	switch {
	case s.Items != nil:
		return "list of " + s.Items.kind()
	case s.Ref != "":
		return filepath.Base(s.Ref)
	case s.Type == "":
		return "JSON"
	}
	return s.Type
}

type field struct {
	name     string
	required bool
	*schema
}

// fields gives an object's properties, and those of the objects within it.
func (s *schema) fields(prefix string) (out []field) {
	if s.Items != nil {
		return s.Items.fields(prefix)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		out = append(out, field{prefix + name, slices.Contains(s.Required, name), s.Properties[name]})
		out = append(out, s.Properties[name].fields(prefix+name+".")...)
	}
	return out
}

type content struct {
	Content map[string]struct{ Schema *schema }
}

func (c content) schema() *schema {
	for _, media := range c.Content {
		if media.Schema != nil {
			return media.Schema
		}
	}
	return &schema{}
}

type operation struct {
	route                string
	Summary, Description string
	Parameters           []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody content
	Responses   map[string]content
}

func (o operation) inputs() (out []field) {
	for _, p := range o.Parameters {
		if p.In == "query" {
			out = append(out, field{"?" + p.Name, p.Required, p.Schema})
		}
	}
	return append(out, o.RequestBody.schema().fields("")...)
}

type tool struct {
	Name, Description string
	InputSchema       *schema
}

func describeSurface(t *testing.T) (s surface) {
	server := st.Start(t, st.Options{})
	var document struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]*schema }
	}
	var list struct{ Result struct{ Tools []tool } }
	tools := server.Send(server.Token, "POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	if json.Unmarshal(server.Send("", "GET", "/openapi.json", "").Body, &document) != nil || json.Unmarshal(tools.Body, &list) != nil || list.Result.Tools == nil {
		t.Fatalf("the server does not describe itself: %s", tools.Body)
	}
	s.replies, s.tools, s.keys = document.Components.Schemas, list.Result.Tools, configKeys("", reflect.TypeFor[config.Config]())
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(document.Paths[path])) {
			o := document.Paths[path][method]
			o.route = strings.ToUpper(method) + " " + path
			s.operations = append(s.operations, o)
		}
	}
	s.commands = everyCommand(cli.Root(local()))
	return s
}

func configKeys(prefix string, t reflect.Type) (keys []string) {
	for f := range t.Fields() {
		name, of := prefix+f.Tag.Get("toml"), f.Type
		if of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		switch {
		case f.Anonymous:
			keys = append(keys, configKeys(prefix, of)...)
		case of.Kind() == reflect.Struct && !reflect.PointerTo(of).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
			keys = append(keys, configKeys(name+".", of)...)
		default:
			keys = append(keys, name)
		}
	}
	return keys
}

// exportedNames gives each exported name of a package with its type, and each constant with its value.
func exportedNames(t *testing.T, pkg string) (names []string) {
	files, _ := filepath.Glob("../../" + pkg + "/*.go")
	add := func(name string, parts ...ast.Expr) {
		for _, part := range parts {
			if part != nil {
				name += " " + types.ExprString(part)
			}
		}
		names = append(names, pkg+"."+name)
	}
	for _, path := range slices.DeleteFunc(files, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.FuncDecl:
				receiver := ""
				if n.Recv != nil {
					receiver = strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*") + "."
				}
				if ast.IsExported(receiver + n.Name.Name) {
					add(receiver+n.Name.Name, n.Type)
				}
				return false
			case *ast.ValueSpec:
				for i, name := range n.Names {
					add(name.Name, append([]ast.Expr{n.Type}, n.Values[min(i, len(n.Values)):min(i+1, len(n.Values))]...)...)
				}
			case *ast.TypeSpec:
				object, ok := n.Type.(*ast.StructType)
				if !ok {
					add(n.Name.Name, n.Type)
					break
				}
				add(n.Name.Name + " struct")
				for _, f := range object.Fields.List {
					if f.Names == nil {
						add(n.Name.Name+" embeds", f.Type)
					}
					for _, name := range f.Names {
						add(n.Name.Name+"."+name.Name, f.Type)
					}
				}
			}
			return true
		})
	}
	return names
}
