package input

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
)

func init() {
	// Some MCP clients refuse a schema whose type is a list, as in ["array", "null"].
	huma.DefaultArrayNullable = false
}

// shape joins a Go type to its schema.
type shape struct {
	schema *huma.Schema
	parsed bool    // the type reads itself from text
	elem   *shape  // of a list
	fields []field // of an object
}

type field struct {
	*shape
	name     string
	alias    string // another name that callers reach for, from the alias tag
	index    []int
	required bool
}

var shapes sync.Map // reflect.Type to *shape

// NewRegistry makes a registry that describes types as this package reads them.
func NewRegistry() huma.Registry {
	return huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
}

func shapeOf(t reflect.Type) *shape {
	s, ok := shapes.Load(t)
	if !ok {
		registry := NewRegistry()
		s, _ = shapes.LoadOrStore(t, newShape(registry, t, registry.Schema(t, false, "")))
	}
	return s.(*shape)
}

func newShape(registry huma.Registry, t reflect.Type, schema *huma.Schema) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if schema.Ref != "" {
		schema = registry.SchemaFromRef(schema.Ref)
	}
	s := &shape{schema: schema, parsed: reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())}
	switch {
	case s.parsed, t.Kind() == reflect.String, t.Kind() == reflect.Bool, t.Kind() == reflect.Int, t.Kind() == reflect.Int64:
	case schema.Type == huma.TypeArray:
		s.elem = newShape(registry, t.Elem(), schema.Items)
		schema.Items = s.elem.schema
	case t.Kind() == reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if property := schema.Properties[name]; property != nil {
				inner := newShape(registry, f.Type, property)
				schema.Properties[name] = inner.schema
				s.fields = append(s.fields, field{inner, name, f.Tag.Get("alias"), f.Index, slices.Contains(schema.Required, name)})
			}
		}
	default:
		panic("input: cannot decode " + t.String())
	}
	return s
}
