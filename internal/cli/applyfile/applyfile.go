// Package applyfile reads the TOML that `commons resource apply` takes, and says on
// which line a mistake is. What the values may be is for package input and the server.
package applyfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.org/commons/api"
	"example.org/commons/internal/text/input"
)

// File is a request, with the line of each of its fields.
type File struct {
	Request api.ApplyRequest
	lines   map[string]int // by paths such as resources[2].match.repo
}

// declared is all that a file says.
type declared struct {
	Spaces    []api.SpaceRequest       `json:"spaces,omitempty" maxItems:"1000"`
	Boards    []api.UpdateBoardRequest `json:"boards,omitempty" maxItems:"1000"`
	Resources []api.ResourceRequest    `json:"resources,omitempty" maxItems:"1000"`
	Routes    []route                  `json:"routes,omitempty" maxItems:"1000"`
}

const anyTable = "[[space]], [[board]], [[resource]] or [[route]]"

// Parse reads a file's text. A mistake is an *api.Error that names its line.
func Parse(text string, read ReadFile) (File, error) {
	f := File{lines: map[string]int{}}
	if err := checkSize(text); err != nil {
		return f, err
	}
	// The library checks the syntax, and builds the values that the one decoder then checks.
	var tables map[string]any
	if err := toml.Unmarshal([]byte(text), &tables); err != nil {
		e := api.Errorf(api.CodeMalformed, "%s", strings.TrimPrefix(err.Error(), "toml: "))
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			e.Detail = fmt.Sprintf("line %d: %s", line, e.Detail)
		}
		return f, e.WithHint("Correct the TOML. Text goes in quotes, and a path with backslashes in 'single' ones.")
	}
	if err := f.findLines(text); err != nil {
		return f, err
	}
	lists := map[string]any{}
	for name, value := range tables {
		if _, twice := lists[listName(name)]; twice {
			return f, api.Errorf(api.CodeInvalid, "the tables for %s are spelled in two ways", listName(name)).WithHint("Write [[space]], [[board]], [[resource]] and [[route]].")
		}
		lists[listName(name)] = value
	}
	if err := checkEach[api.SpaceRequest]("spaces", lists["spaces"]); err != nil {
		return f, f.Locate(err)
	}
	if err := checkEach[api.UpdateBoardRequest]("boards", lists["boards"]); err != nil {
		return f, f.Locate(err)
	}
	if err := checkEach[api.ResourceRequest]("resources", lists["resources"]); err != nil {
		return f, f.Locate(err)
	}
	if err := f.refuseSecrets(lists["routes"]); err != nil {
		return f, err
	}
	if err := checkEach[route]("routes", lists["routes"]); err != nil {
		return f, f.Locate(err)
	}
	all, err := decode[declared](lists)
	if err != nil {
		return f, f.Locate(err)
	}
	if len(all.Spaces)+len(all.Boards)+len(all.Resources)+len(all.Routes) == 0 {
		return f, api.Errorf(api.CodeInvalid, "the file declares nothing").WithHint("Add a %s table with a name.", anyTable)
	}
	f.Request = api.ApplyRequest{Spaces: all.Spaces, Boards: all.Boards, Resources: all.Resources}
	for i, r := range all.Routes {
		in, err := f.request(i, r, read)
		if err != nil {
			return f, err
		}
		f.Request.Routes = append(f.Request.Routes, in)
	}
	return f, nil
}

func decode[T any](table any) (T, error) {
	body, err := json.Marshal(table)
	if err != nil {
		var none T
		return none, api.Errorf(api.CodeInvalid, "the file has a value that is not a number").WithHint("Replace inf or nan.")
	}
	return input.Decode[T](body)
}

// checkEach decodes the tables of a list one by one, so that an error's words
// name a key as the file spells it. Its field is the whole path, as the server's is.
func checkEach[T any](list string, value any) error {
	tables, _ := value.([]any)
	for i, table := range tables {
		_, err := decode[T](table)
		if e, ok := errors.AsType[*api.Error](err); ok && e.Field != "" {
			e.Field = fmt.Sprintf("%s[%d].%s", list, i, e.Field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func listName(table string) string { return strings.TrimSuffix(strings.ToLower(table), "s") + "s" }

func (f File) findLines(text string) error {
	var p unstable.Parser
	p.Reset([]byte(text))
	counts, table := map[string]int{}, ""
	line, counted := 1, 0 // the parser's own count starts from the top each time
	for p.NextExpression() {
		node := p.Expression()
		var keys []string
		for it := node.Key(); it.Next(); {
			keys = append(keys, strings.ToLower(string(it.Node().Data)))
			at := max(counted, int(it.Node().Raw.Offset))
			line, counted = line+strings.Count(text[counted:at], "\n"), at
		}
		list := listName(keys[0])
		switch {
		case node.Kind == unstable.KeyValue && table != "":
			f.lines[table+"."+strings.Join(keys, ".")] = line
		case !slices.Contains([]string{"spaces", "boards", "resources", "routes"}, list), node.Kind != unstable.ArrayTable && counts[list] == 0:
			return api.Errorf(api.CodeInvalid, "line %d: this is not within a %s table", line, anyTable).
				WithHint("Start each with %s, in double brackets.", anyTable)
		default:
			if len(keys) == 1 {
				counts[list]++
			}
			keys[0] = fmt.Sprintf("%s[%d]", list, counts[list]-1)
			table = strings.Join(keys, ".")
			f.lines[table] = line
		}
	}
	return p.Error()
}

// Locate adds the line and the key to an error about one of the request's fields.
func (f File) Locate(err error) error {
	e, ok := errors.AsType[*api.Error](err)
	if !ok {
		return err
	}
	line, ok := f.lineOf(e.Field)
	if !ok {
		return e
	}
	_, key, _ := strings.Cut(e.Field, ".")
	e.Detail = fmt.Sprintf("line %d, %s: %s", line, key, e.Detail)
	// The hint for an unknown key lists the known ones, which helps more.
	if e.Code == api.CodeInvalid && isKnown(e.Field) {
		return e.WithHint("Correct %s and apply the file again.", key)
	}
	return e
}

// lineOf gives the line of a field, or else that of the nearest table around it.
func (f File) lineOf(field string) (int, bool) {
	path := strings.ToLower(field)
	for {
		if line, ok := f.lines[path]; ok {
			return line, true
		}
		end := strings.LastIndexAny(path, ".[")
		if end < 0 {
			return 0, false
		}
		path = path[:end]
	}
}

// isKnown reports whether a request has a field at a path such as resources[2].match.repo.
func isKnown(path string) bool {
	schema := input.Schema[api.ApplyRequest]()
	for part := range strings.SplitSeq(path, ".") {
		name, _, indexed := strings.Cut(part, "[")
		schema = schema.Properties[name]
		if schema == nil {
			return false
		}
		if indexed && schema.Items != nil {
			schema = schema.Items
		}
	}
	return true
}
