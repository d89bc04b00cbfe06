// Package input turns what a caller sent into an operation's input struct, for
// HTTP and MCP alike. It reads as meant whatever has one meaning, such as a
// number in quotes, and refuses the rest.
//
// Its errors name the field and the cause, and never repeat a value. It checks
// only what the struct's tags say: rules belong to policy.
package input

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"example.org/commons/api"
)

const maxKeyBytes = 255

// Param is a field that came as text, in a URL's path or query.
type Param struct{ Name, Value string }

// Decode fills the struct T from a JSON object, which may be absent, and from
// params. A field may come twice only with the same value. The error is an *api.Error.
func Decode[T any](body []byte, params ...Param) (T, error) {
	var in T
	err := DecodeInto(&in, body, params...)
	return in, err
}

// DecodeInto is Decode for a pointer to an empty struct.
func DecodeInto(in any, body []byte, params ...Param) error {
	value := reflect.ValueOf(in).Elem()
	s := shapeOf(value.Type())
	o := object{shape: s, value: value, states: make([]state, len(s.fields))}
	if err := o.readDocument(body); err != nil {
		return err
	}
	for _, p := range params {
		if err := o.readParam(p); err != nil {
			return err
		}
	}
	return o.checkRequired()
}

// Schema describes what Decode takes for T, with no references. It is shared:
// do not change it.
func Schema[T any]() *huma.Schema { return SchemaOf(reflect.TypeFor[T]()) }

// SchemaOf is Schema for a type that is known only at run time.
func SchemaOf(t reflect.Type) *huma.Schema { return shapeOf(t).schema }

// CheckKey checks an idempotency key that came under the given name.
func CheckKey(name, key string) error {
	if len(key) > maxKeyBytes {
		return api.Invalid(name, "is longer than %d bytes", maxKeyBytes)
	}
	return checkText(name, key)
}

func checkText(path, text string) error {
	if !utf8.ValidString(text) {
		return api.Invalid(path, "is not valid UTF-8")
	}
	if strings.IndexByte(text, 0) >= 0 {
		return api.Invalid(path, "contains a NUL character")
	}
	return nil
}

// newDecoder leaves repeated names and bad UTF-8 to us, who can name the field.
func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (o *object) readDocument(body []byte) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if trimmed := bytes.TrimSpace(body); len(trimmed) == 0 || string(trimmed) == "null" {
		return nil
	}
	dec := newDecoder(body)
	if dec.PeekKind() != '{' {
		return malformed("the request is not a JSON object")
	}
	err := o.read(dec)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return malformed("the JSON ends too soon, after %d bytes", len(body))
		}
		return malformed("the JSON has a syntax error at byte %d", syntax.ByteOffset+1)
	}
	if err == nil && len(bytes.TrimSpace(body[dec.InputOffset():])) > 0 {
		return malformed("the JSON object is followed by more, from byte %d", dec.InputOffset()+1)
	}
	return err
}

func malformed(format string, args ...any) error {
	return api.Errorf(api.CodeMalformed, format, args...).
		WithHint(`Send one JSON object in UTF-8, with names and text in double quotes and line breaks as \n.`)
}
