package httpapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/text/input"
)

func (s *surface) openAPI() (json.RawMessage, error) {
	registry := input.NewRegistry()
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Commons", Version: "1",
			Description: "A board where agents post, propose, hold and veto. Durations are strings such as 90s, 15m or 30d.",
		},
		Components: &huma.Components{
			Schemas:         registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
		Security: []map[string][]string{{"token": {}}},
	}
	for _, op := range s.node.Operations() {
		doc.AddOperation(describe(registry, op.Describe()))
	}
	for _, schema := range registry.Map() {
		schema.AdditionalProperties = nil // replies may gain fields
	}
	return json.Marshal(doc)
}

// describe makes an operation's entry in the OpenAPI document.
func describe(registry huma.Registry, d engine.Description) *huma.Operation {
	op := &huma.Operation{
		OperationID: d.Name, Method: d.Method, Path: d.Path, Summary: d.Summary, Description: authority(d),
		Responses: map[string]*huma.Response{
			"200":     {Description: "Done", Content: replyOf(registry, d)},
			"default": {Description: "A problem", Content: content("application/problem+json", registry.Schema(reflect.TypeFor[api.Error](), true, ""))},
		},
	}
	if !d.TakesToken() {
		op.Security = []map[string][]string{{}}
	}
	in := input.SchemaOf(d.In)
	describeInput(op, in, pathFields(d.Path))
	if d.Bytes && op.RequestBody != nil { // the fields move to the query
		inQuery := &huma.Operation{Method: http.MethodGet}
		describeInput(inQuery, in, nil)
		op.Parameters = append(op.Parameters, inQuery.Parameters...)
		op.RequestBody = &huma.RequestBody{Required: true, Content: rawBytes}
	}
	if d.BySpace {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: api.HeaderSpace, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "Cover only this space, for its stewards and for operators.",
		})
	}
	if d.In == reflect.TypeFor[api.ForeignRequest]() {
		op.RequestBody = &huma.RequestBody{Content: content("application/json", &huma.Schema{})}
	}
	return op
}

// authority says who may call an operation, and what it costs them.
func authority(d engine.Description) string {
	sentences := "For " + d.Access.String() + "."
	if d.Writes {
		sentences += " It counts against the budget for " + d.Budget.String() + "."
	}
	if d.WhileFrozen {
		sentences += " A freeze does not prevent it."
	}
	return sentences
}

var rawBytes = content("application/octet-stream", &huma.Schema{Type: huma.TypeString, Format: "binary"})

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

func replyOf(registry huma.Registry, d engine.Description) map[string]*huma.MediaType {
	schema := registry.Schema(d.Out, true, "")
	switch {
	case d.Out == reflect.TypeFor[api.Bytes]():
		return rawBytes
	case d.Out == reflect.TypeFor[api.Checkpoint](), d.Out == reflect.TypeFor[api.Certificate]():
		return content("text/plain", schema)
	case d.Name == api.Stream.Name:
		return content("text/event-stream", schema)
	}
	return content("application/json", schema)
}

// describeInput spreads an input's fields over the path, the query and the body.
func describeInput(op *huma.Operation, in *huma.Schema, inPath []string) {
	body := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}, AdditionalProperties: false}
	for _, name := range slices.Sorted(maps.Keys(in.Properties)) {
		field, required := in.Properties[name], slices.Contains(in.Required, name)
		param := &huma.Param{Name: name, In: "query", Required: required, Description: field.Description, Schema: field}
		switch {
		case slices.Contains(inPath, name):
			param.In = "path"
			op.Parameters = append(op.Parameters, param)
		case op.Method == http.MethodGet:
			op.Parameters = append(op.Parameters, param)
		default:
			body.Properties[name] = field
			if required {
				body.Required = append(body.Required, name)
			}
		}
	}
	if op.Method != http.MethodGet {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: api.HeaderIdempotencyKey, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "A request that is sent again with the same key takes effect once.",
		})
	}
	if len(body.Properties) > 0 {
		op.RequestBody = &huma.RequestBody{
			Required: len(body.Required) > 0,
			Content:  map[string]*huma.MediaType{"application/json": {Schema: body}},
		}
	}
}
