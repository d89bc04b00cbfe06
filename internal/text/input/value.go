package input

import (
	"encoding"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"example.org/commons/api"
)

// Every JSON reader holds whole numbers exactly below this.
const maxExact = 1 << 53

// read sets v from the next JSON value.
func (s *shape) read(dec *jsontext.Decoder, v reflect.Value, path string) (state, error) {
	kind := dec.PeekKind()
	switch {
	case kind == '[' && s.elem != nil:
		return given, s.readList(dec, v, path)
	case kind == '{' && s.schema.Type == huma.TypeObject:
		o := object{shape: s, value: settable(v), path: path + ".", states: make([]state, len(s.fields))}
		if err := o.read(dec); err != nil {
			return given, err
		}
		return given, o.checkRequired()
	case kind == '[' || kind == '{':
		return blank, s.wrongType(path)
	}
	raw, err := dec.ReadValue()
	if err != nil || kind == 'n' {
		return blank, err
	}
	if kind == '"' {
		text, err := jsontext.AppendUnquote(nil, raw)
		if err != nil {
			return blank, api.Invalid(path, "is not valid UTF-8, or has half of a surrogate pair")
		}
		return s.setText(string(text), v, path)
	}
	isCursor := kind == '0' && (path == "cursor" || path == "ack")                                  // cursors look like numbers
	isID := kind == '0' && (path == "q" || s.elem != nil && s.elem.schema.Type == huma.TypeInteger) // sought, or alone for a list
	if s.parsed || isCursor || isID || s.schema.Type == huma.TypeInteger || s.schema.Type == huma.TypeBoolean {
		return s.setText(string(raw), v, path)
	}
	return blank, s.wrongType(path)
}

func (s *shape) readList(dec *jsontext.Decoder, v reflect.Value, path string) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0)) // an empty list differs from none
	for i := 0; dec.PeekKind() != ']'; i++ {
		if most := s.schema.MaxItems; most != nil && i == *most {
			return api.Invalid(path, "has more than %d items", *most)
		}
		v.Grow(1)
		v.SetLen(i + 1)
		at := path + "[" + strconv.Itoa(i) + "]"
		if got, err := s.elem.read(dec, v.Index(i), at); err != nil {
			return err
		} else if got != given {
			return s.elem.wrongType(at)
		}
	}
	if least := s.schema.MinItems; least != nil && v.Len() < *least {
		return api.Invalid(path, "has too few items: it needs %d", *least)
	}
	_, err := dec.ReadToken()
	return err
}

// setText sets v from text, whatever type the schema wants.
func (s *shape) setText(text string, v reflect.Value, path string) (state, error) {
	if err := checkText(path, text); err != nil {
		return blank, err
	}
	word := strings.TrimSpace(text)
	switch {
	case s.elem != nil:
		return given, s.setList(text, v, path)
	case s.schema.Type == huma.TypeString && !s.parsed && len(s.schema.Enum) == 0:
		settable(v).SetString(text)
		return given, s.validate(text, path)
	case word == "":
		return blank, nil
	case s.parsed:
		return given, s.setParsed(word, settable(v), path)
	case s.schema.Type == huma.TypeString:
		word = s.choice(word)
		settable(v).SetString(word)
		return given, s.validate(word, path)
	case s.schema.Type == huma.TypeBoolean:
		b, err := strconv.ParseBool(strings.ToLower(word))
		if err != nil {
			return blank, s.wrongType(path)
		}
		settable(v).SetBool(b)
		return given, nil
	case s.schema.Type == huma.TypeInteger:
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || n != math.Trunc(n) || math.Abs(n) >= maxExact {
			return blank, s.wrongType(path)
		}
		settable(v).SetInt(int64(n))
		return given, s.inRange(n, path)
	}
	return blank, s.wrongType(path)
}

// setList reads a JSON list inside a string, or else the string as the only item.
func (s *shape) setList(text string, v reflect.Value, path string) error {
	list := jsontext.Value(strings.TrimSpace(text))
	switch {
	case len(list) == 0:
		list = jsontext.Value("[]")
	case list.Kind() == '[' && list.IsValid(jsontext.AllowInvalidUTF8(true)):
	case path == "command" && len(strings.Fields(text)) > 1:
		// Splitting it would be a guess at what is to be approved.
		return api.Invalid(path, `must be a list with one string for each argument, such as ["make", "deploy"]`)
	default:
		var err error
		if list, err = jsontext.AppendQuote([]byte("["), text); err != nil {
			return s.wrongType(path)
		}
		list = append(list, ']')
	}
	return s.readList(newDecoder(list), v, path)
}

func (s *shape) setParsed(text string, v reflect.Value, path string) error {
	err := v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	switch {
	case err == nil:
		return nil
	case s.schema.Format == "date-time": // package time quotes the value
		return api.Invalid(path, "must be an RFC 3339 time, such as 2026-03-01T14:05:00Z")
	}
	return api.Invalid(path, "%v", err)
}

func (s *shape) inRange(n float64, path string) error {
	switch least, most := s.schema.Minimum, s.schema.Maximum; {
	case least != nil && n < *least:
		return api.Invalid(path, "cannot be less than %.0f", *least)
	case most != nil && n > *most:
		return api.Invalid(path, "cannot be more than %.0f", *most)
	}
	return nil
}

// validate checks a string against the schema's bounds and choices.
func (s *shape) validate(value any, path string) error {
	var result huma.ValidateResult
	huma.Validate(nil, s.schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
	if len(result.Errors) == 0 {
		return nil
	}
	// Only the message: the error as a whole holds the value.
	detail, _ := errors.AsType[*huma.ErrorDetail](result.Errors[0])
	return api.Invalid(path, "is not allowed: %s", strings.ReplaceAll(detail.Message, `"`, ""))
}

func (s *shape) wrongType(path string) error {
	return api.Invalid(path, "must be %s", map[string]string{
		huma.TypeString:  "a string",
		huma.TypeInteger: "a whole number below 2^53",
		huma.TypeBoolean: "true or false",
		huma.TypeArray:   "a list",
		huma.TypeObject:  "an object",
	}[s.schema.Type])
}

// settable makes what a pointer field points to.
func settable(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Pointer {
		return v
	}
	v.Set(reflect.New(v.Type().Elem()))
	return v.Elem()
}

var betweenWords = strings.NewReplacer("-", "_", " ", "_")

// choice gives a word as its list of choices spells it, so that Hand-over is hand_over.
func (s *shape) choice(word string) string {
	word = strings.ToLower(word)
	if joined := betweenWords.Replace(word); slices.Contains(s.schema.Enum, any(joined)) {
		return joined
	}
	return word
}
