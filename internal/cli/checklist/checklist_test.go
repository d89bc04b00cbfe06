package checklist

import (
	"fmt"
	"strings"
	"testing"
)

// read gives each task as title|after items|after tasks|assignee|priority|branch|body, or the refusal.
func read(text string) string {
	list, err := Read(text)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, t := range list.Tasks {
		lines = append(lines, fmt.Sprintf("%s|%v|%v|%s|%d|%s|%q", t.Title, t.AfterItems, t.After, t.Assignee, t.Priority, t.Branch, t.Body))
	}
	return strings.Join(lines, "\n")
}

const plan = `# Move orders

- [x] Agree on the name
- [ ] Add the column (priority: 2; after: Agree on the name)
  Nullable.
  - with no default
- [ ] Fill it (after: Add the column; assignee: ada; branch: fill)
- [ ] Switch over (after: Fill it, #398)
  - [ ] Change the reads (see: the notes)
`

func TestAChecklistAsPeopleWriteIt(t *testing.T) {
	const want = `Add the column|[]|[]||2||"Nullable.\n- with no default"
Fill it|[1]|[]|ada|0|fill|""
Switch over|[4 2]|[398]||0||""
Change the reads (see: the notes)|[]|[]||0||""`
	for name, changes := range map[string][]string{
		"clean":           nil,
		"CRLF":            {"\n", "\r\n"},
		"CR":              {"\n", "\r"},
		"stars":           {"- [", "* ["},
		"tight boxes":     {"[ ] ", "[]", "[x]", "[X]"},
		"empty rows":      {"\n- [", "\n\n-\n\n- ["},
		"trailing spaces": {"\n", "  \n"},
		"letter case":     {"after: Add the column", "After: ADD THE COLUMN", "priority", "PRIORITY"},
		"other words":     {"after: Fill it", "depends on: \"Fill it\"", "assignee: ada", "assigned to: @ada", "fill)", "`fill`)."},
		"numbers":         {"after: Add the column", "after 2", "Fill it, #398", "3 and #398", "priority: 2", "priority +2"},
		"two brackets":    {"; assignee", ") (assignee"},
	} {
		if got := read(strings.NewReplacer(changes...).Replace(plan)); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestWrittenNumbersCount(t *testing.T) {
	const want = `a|[]|[]||0||""` + "\n" + `b (after lunch)|[1]|[]||0||""`
	if got := read("7. [ ] a\n9. [ ] b (after lunch) (after: 7)"); got != want {
		t.Error(got)
	}
}

func TestATitleIsFoundHoweverItsAccentsAreStored(t *testing.T) {
	if got := read("- [ ] caf\u00e9\n- [ ] b (after: cafe\u0301)"); !strings.Contains(got, "b|[1]|") {
		t.Error(got)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] a\n- b":                            "line 2: it has no box",
		"- [ ] a\n\n[ ] b":                        "line 3: it has a box but is no item",
		"- [ ] a\n- [ ]":                          "line 2: it has no title",
		"- [ ] a (after: b)":                      `line 1: after names "b", which is no item`,
		"- [ ] a\n- [ ] A\n- [ ] b (after: a)":    "line 3: after names \"a\", which may be the item on line 1 or on line 2",
		"- [ ] a (priority: high)":                `line 1: the priority "high" is no whole number`,
		"- [ ] a (asignee: ada)":                  `line 1: "asignee" is none of`,
		"- [ ] a (after:)":                        "line 1: after has no value",
		"- [ ] a\n- [ ] caf\xe9":                  "line 2: it is not UTF-8",
		"- [x] a\n\n```\n- [ ] b\n```":            "there is no unticked item",
		strings.Repeat("- [ ] a\n", Most+1):       "line 501: a checklist may have 500",
		strings.Repeat("- ", 1000) + "[ ] a":      "line 1: it is nested too deeply",
		"- [ ] " + strings.Repeat("a", mostBytes): "line 1: a checklist may have 1 MiB",
	} {
		if got := read(text); !strings.HasPrefix(got, want) {
			t.Errorf("%.40q: %.200s", text, got)
		}
	}
}
