package input

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json/jsontext"

	"example.org/commons/api"
)

type state uint8

const (
	absent state = iota
	blank        // named, with null or the like
	given
)

// object is a struct that is being filled.
type object struct {
	shape  *shape
	value  reflect.Value
	path   string  // ends in a dot, unless it is the root
	states []state // by field
}

func (o *object) read(dec *jsontext.Decoder) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != '}' {
		name, err := dec.ReadToken()
		if err != nil {
			return err
		}
		i, err := o.find(name.String())
		if err != nil {
			return err
		}
		f := &o.shape.fields[i]
		if o.states[i] != absent {
			return api.Invalid(o.path+f.name, "is given twice")
		}
		if o.states[i], err = f.read(dec, o.value.FieldByIndex(f.index), o.path+f.name); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

func (o *object) readParam(p Param) error {
	i, err := o.find(p.Name)
	if err != nil {
		return err
	}
	f := &o.shape.fields[i]
	target := o.value.FieldByIndex(f.index)
	value := reflect.New(target.Type()).Elem()
	got, err := f.setText(p.Value, value, f.name)
	if err != nil || got != given {
		return err
	}
	if o.states[i] == given && !reflect.DeepEqual(target.Interface(), value.Interface()) {
		return api.Invalid(f.name, "is given twice, with different values")
	}
	target.Set(value)
	o.states[i] = given
	return nil
}

func (o *object) checkRequired() error {
	for i, f := range o.shape.fields {
		if f.required && o.states[i] != given {
			return api.Invalid(o.path+f.name, "is required")
		}
	}
	return nil
}

// find gives the field of that name, in any letter case.
func (o *object) find(name string) (int, error) {
	i := slices.IndexFunc(o.shape.fields, func(f field) bool {
		return strings.EqualFold(f.name, name) || f.alias != "" && strings.EqualFold(f.alias, name)
	})
	if i < 0 {
		return 0, o.unknown(name)
	}
	return i, nil
}

// A name that fails this may be a value in the wrong place, and is not repeated.
var plainName = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_.-]{0,31}$`)

func (o *object) unknown(name string) error {
	names := make([]string, len(o.shape.fields))
	for i, f := range o.shape.fields {
		names[i] = f.name
	}
	hint := "The fields are: " + strings.Join(names, ", ") + "."
	if len(names) == 0 {
		hint = "This operation takes no fields."
	}
	if !plainName.MatchString(name) || strings.Contains(name, api.TokenPrefix) {
		return api.Errorf(api.CodeInvalid, "the request has a field whose name is not known").WithHint("%s", hint)
	}
	if near := nearest(strings.ToLower(name), names); near != "" {
		hint = "Did you mean " + near + "? " + hint
	}
	return api.Invalid(o.path+name, "is not a known field").WithHint("%s", hint)
}

func nearest(name string, names []string) string {
	best, limit := "", min(2, len(name)/2)
	for _, candidate := range names {
		if d := levenshtein.ComputeDistance(name, candidate); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}
