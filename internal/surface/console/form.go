package console

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/text/input"
)

// The console's own fields. A form is sent to the page that it is on.
const (
	operationField = "_do"
	keyField       = "_key"     // new for each page that is shown, so that a form sent twice is known
	seenField      = "_seen"    // the digest of what the form would change, as its page showed it
	answersField   = "_answers" // the post or thread whose inbox items the form deals with
)

type field struct{ Name, Value string }

// form describes a button that performs an operation, with the fields that are already known.
type form struct {
	Operation, Label, Tone string
	Hidden                 []field
	Reason                 string // given for the visitor, so that one click does it
}

func (v *visit) formKey() string {
	if v.key == "" {
		v.key = rand.Text()
	}
	return v.key
}

// form takes pairs of a field and its value, and gives nil if the visitor lacks the right.
// It fails the page if there is no such action or field.
func (v *visit) form(operation string, pairs ...any) (*form, error) {
	if _, ok := actions[operation]; !ok {
		return nil, fmt.Errorf("a form names the unknown action %s", operation)
	}
	f := &form{Operation: operation, Hidden: []field{{operationField, operation}, {keyField, v.formKey()}}}
	step := api.Step{Operation: operation, Arguments: map[string]string{}}
	fields := input.SchemaOf(v.node.Operation(operation).Describe().In).Properties
	for pair := range slices.Chunk(pairs, 2) {
		name, value := fmt.Sprint(pair[0]), fmt.Sprint(pair[1])
		f.Hidden = append(f.Hidden, field{name, value})
		if strings.HasPrefix(name, "_") {
			continue
		}
		if fields[name] == nil {
			return nil, fmt.Errorf("a form gives %s the unknown field %s", operation, name)
		}
		step.Arguments[name] = value
	}
	for _, name := range []string{"reason", "body"} { // their lack could be refused before the right is looked at
		if fields[name] != nil && step.Arguments[name] == "" {
			step.Fill = append(step.Fill, name)
		}
	}
	if may, err := v.mayTake(step); !may {
		return nil, err
	}
	return f, nil
}

func (v *visit) mayTake(step api.Step) (bool, error) {
	may, err := v.node.May(v.r.Context(), v.call, step)
	if api.CodeOf(err) != "" { // the session has just ended
		return false, nil
	}
	return may, err
}

// opens reports whether the visitor can open the page of a principal or a resource, so that no link to it is dead.
func (v *visit) opens(kind, name string) (bool, error) {
	may, known := v.opened[kind+name]
	if known || v.Operator {
		return may || v.Operator, nil
	}
	may, err := v.mayTake(api.Step{Operation: "get-" + kind, Arguments: map[string]string{"name": name}})
	v.opened[kind+name] = may
	return may, err
}

// can reports whether the visitor has the right to send a form with these fields.
func (v *visit) can(operation string, pairs ...any) bool {
	f, err := v.form(operation, pairs...)
	v.fail(err)
	return f != nil
}

// button is form for the templates that draw all of it.
func (r *renderer) button(operation, label, tone string, pairs ...any) (*form, error) {
	f, err := r.form(operation, pairs...)
	if f != nil {
		f.Label, f.Tone = label, tone
		if r.r.URL.RawQuery == oversight.FromMessage && f.undoableStop() {
			f.Reason = "Stopped from a message's link."
		}
	}
	return f, err
}

// undoableStop reports whether a mistaken click on the form costs no more than a click to undo it.
func (f *form) undoableStop() bool {
	stops := []string{api.PlaceHold.Name, api.Suspend.Name, api.SuspendFamily.Name, api.SuspendFinding.Name}
	return slices.Contains(stops, f.Operation) || f.Operation == api.Moderate.Name && slices.Contains(f.Hidden, field{"action", string(api.ActHide)})
}

// digest stands for what a page showed of something.
func digest(shown any) string {
	data, _ := json.Marshal(shown) // the API's types always encode
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// unchanged refuses a form whose page showed something else than is there now.
func (v *visit) unchanged(what string, now any) {
	if seen := v.r.PostForm.Get(seenField); seen != "" && seen != digest(now) {
		v.fail(api.Errorf(api.CodeStaleRevision, "%s has changed since your page showed it", what))
	}
}
