package console

import (
	"encoding/json"
	"net/url"
	"reflect"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/text/input"
)

// decode reads a form into an operation's input. A blank field counts as left out, and one that starts with _ is the console's own.
func decode(values url.Values, in any) error {
	fields := input.SchemaOf(reflect.TypeOf(in).Elem()).Properties
	var params []input.Param
	for name, list := range values {
		if strings.HasPrefix(name, "_") {
			continue
		}
		if field := fields[name]; field != nil && field.Items != nil {
			list = []string{listOf(name, strings.Join(list, "\n"))}
		}
		for _, value := range list {
			if value != "" {
				params = append(params, input.Param{Name: name, Value: strings.ReplaceAll(value, "\r\n", "\n")})
			}
		}
	}
	return input.DecodeInto(in, nil, params...)
}

// byLine has the lists whose items hold spaces.
var byLine = map[string]bool{"headers": true, "read_requests": true, "denied_requests": true}

// listOf reads items with commas or spaces between them, or a line for each.
func listOf(name, text string) string {
	items := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if byLine[name] {
		items = lines(text)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	list, _ := json.Marshal(append([]string{}, items...)) // strings always encode
	return string(list)
}

func lines(text string) (found []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			found = append(found, line)
		}
	}
	return found
}

// refuseZeros refuses a number or a duration that was typed as 0, where the operation would take that for a blank and use its default.
func refuseZeros(form url.Values, in any) error {
	value := reflect.ValueOf(in).Elem()
	for _, f := range reflect.VisibleFields(value.Type()) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		field := value.FieldByIndex(f.Index)
		if name == "ttl" || name == "retain" { // where the API takes 0 for never
			field = reflect.Indirect(field)
		}
		if field.CanInt() && field.IsZero() && strings.TrimSpace(form.Get(name)) != "" && !zeroIsMeant(form, name) {
			return api.Invalid(name, "must be more than 0")
		}
	}
	return nil
}

func zeroIsMeant(form url.Values, name string) bool {
	return name == "priority" || name == "duration" && form.Get("action") == string(api.ActSlow)
}
