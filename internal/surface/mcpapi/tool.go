package mcpapi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/text/input"
)

type tool struct {
	*mcp.Tool
	run func(ctx context.Context, c caller, args []byte) (text, error)
}

// caller is the node as one tool call reaches it.
type caller struct {
	node *ops.Node
	call engine.Call
}

func do[In, Out any](ctx context.Context, c caller, route api.Route[In, Out], in In) (Out, error) {
	return engine.Do(ctx, c.node.Engine, c.call, route, in)
}

// Keyed is the argument of every tool that writes.
type Keyed struct {
	Key string `json:"idempotency_key,omitempty" maxLength:"255" doc:"Reuse on a retry, to act once."`
}

// takeKey removes the key, which is no field of the operation's own.
func (k *Keyed) takeKey() string {
	key := k.Key
	k.Key = ""
	return key
}

// What a tool does to the board.
var (
	reads = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	adds  = &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	ends  = &mcp.ToolAnnotations{OpenWorldHint: new(false)}
)

func newTool[Args any](name string, does *mcp.ToolAnnotations, description string, run func(context.Context, caller, Args) (text, error)) tool {
	return tool{
		Tool: &mcp.Tool{Name: name, Description: description, Annotations: does, InputSchema: plainSchema(input.Schema[Args]())},
		run: func(ctx context.Context, c caller, raw []byte) (text, error) {
			args, err := input.Decode[Args](raw)
			if err != nil {
				return nil, err
			}
			if k, ok := any(&args).(interface{ takeKey() string }); ok {
				c.call.Key = k.takeKey()
			}
			return run(ctx, c, args)
		},
	}
}

// perform runs one of a tool's actions. The arguments that are set must be a
// valid input for the route, so none is missing and none is ignored.
func perform[In, Out any](ctx context.Context, c caller, route api.Route[In, Out], args any, render func(Out) text) (text, error) {
	raw, err := json.Marshal(args)
	if err != nil {
		return nil, err
	}
	in, err := input.Decode[In](raw)
	if err != nil {
		if e, ok := errors.AsType[*api.Error](err); ok {
			e.Detail = "for this action, " + e.Detail
		}
		return nil, err
	}
	out, err := do(ctx, c, route, in)
	if err != nil {
		return nil, err
	}
	return render(out), nil
}

// schema is the part of JSON Schema that every client takes. Bounds are left to
// the errors, since each byte here is in every model's context.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

func plainSchema(from *huma.Schema) schema {
	s := schema{Type: from.Type, Description: from.Description, Required: from.Required}
	for _, choice := range from.Enum {
		s.Enum = append(s.Enum, choice.(string))
	}
	if from.Items != nil {
		s.Items = new(plainSchema(from.Items))
	}
	if from.Type == huma.TypeObject {
		s.Properties = map[string]schema{}
		for name, property := range from.Properties {
			s.Properties[name] = plainSchema(property)
		}
	}
	return s
}

// patience is how long to wait: a duration, or true for usualWait.
type patience api.Duration

const usualWait = 25 * time.Second // well inside every client's limit on a call

func (p patience) MarshalText() ([]byte, error) { return api.Duration(p).MarshalText() }

func (p *patience) UnmarshalText(word []byte) error {
	switch strings.ToLower(string(word)) {
	case "true":
		*p = patience(usualWait)
	case "false":
		*p = 0
	default:
		return (*api.Duration)(p).UnmarshalText(word)
	}
	return nil
}
