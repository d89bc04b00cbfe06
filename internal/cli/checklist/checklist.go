// Package checklist reads a Markdown checklist as tasks. It checks only what
// can be told from the file: whether a task may be filed is for the server.
package checklist

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.org/commons/api"
)

// Most is how many tasks one call files.
const Most = 500

// Checklist is the unticked items of a file.
type Checklist struct {
	Tasks  []api.TaskItem
	Lines  []int // of each task, from 1
	Ticked int   // the items that were left out, as done already
}

// Read reads a checklist. An item comes after those that are nested under it, and those that it names.
func Read(text string) (Checklist, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return Checklist{}, lineError(i+1, "it is not UTF-8 text; save the file as UTF-8")
		}
	}
	items, err := outline(text)
	if err != nil {
		return Checklist{}, err
	}
	var list Checklist
	for _, it := range items {
		if it.ticked {
			list.Ticked++
			continue
		}
		list.Lines = append(list.Lines, it.line)
		if it.position = len(list.Lines); it.position > Most {
			return Checklist{}, lineError(it.line, "a checklist may have %d unticked items; file the rest from another", Most)
		}
	}
	if len(list.Lines) == 0 {
		return Checklist{}, errors.New("there is no unticked item, such as: - [ ] Add the column")
	}
	list.Tasks, err = tasksOf(items)
	return list, err
}

func tasksOf(items []*item) (tasks []api.TaskItem, err error) {
	for _, it := range items {
		if err := it.readTerms(); err != nil && !it.ticked {
			return nil, lineError(it.line, "%v", err)
		}
	}
	known := newIndex(items)
	for _, it := range items {
		if it.ticked {
			continue
		}
		if err := it.link(known); err != nil {
			return nil, lineError(it.line, "%v", err)
		}
		tasks = append(tasks, it.task)
	}
	return tasks, nil
}

var itemField = regexp.MustCompile(`^tasks\[(\d+)\]`)

// LineOf gives the line that a refusal's field is about, or 0.
func (c Checklist) LineOf(field string) int {
	var i int
	if _, err := fmt.Sscanf(itemField.FindString(field), "tasks[%d]", &i); err != nil || i >= len(c.Lines) {
		return 0
	}
	return c.Lines[i]
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
