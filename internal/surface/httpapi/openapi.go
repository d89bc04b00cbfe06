package httpapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"example.org/commons/api"
	"example.org/commons/internal/text/input"
)

// describer makes a route's entry in the OpenAPI document.
type describer func(huma.Registry) *huma.Operation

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
	for _, operation := range s.operations {
		doc.AddOperation(operation(registry))
	}
	for _, schema := range registry.Map() {
		schema.AdditionalProperties = nil // replies may gain fields
	}
	return json.Marshal(doc)
}

func describe[In, Out any](route api.Route[In, Out], inPath []string) describer {
	return func(registry huma.Registry) *huma.Operation {
		content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
			return map[string]*huma.MediaType{mediaType: {Schema: registry.Schema(t, true, "")}}
		}
		out, mediaType := reflect.TypeFor[Out](), "application/json"
		if out == reflect.TypeFor[api.Checkpoint]() {
			mediaType = "text/plain"
		}
		op := &huma.Operation{
			OperationID: route.Name, Method: route.Method, Path: route.Path, Summary: route.Summary,
			Responses: map[string]*huma.Response{
				"200":     {Description: "Done", Content: content(mediaType, out)},
				"default": {Description: "A problem", Content: content("application/problem+json", reflect.TypeFor[api.Error]())},
			},
		}
		describeInput(op, input.Schema[In](), inPath)
		return op
	}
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

// answering describes a route whose reply is not JSON.
func answering(mediaType string, d describer) describer {
	return func(registry huma.Registry) *huma.Operation {
		op := d(registry)
		done := op.Responses["200"]
		done.Content = map[string]*huma.MediaType{mediaType: done.Content["application/json"]}
		return op
	}
}

func needingNoToken(d describer) describer {
	return func(registry huma.Registry) *huma.Operation {
		op := d(registry)
		op.Security = []map[string][]string{{}}
		return op
	}
}
