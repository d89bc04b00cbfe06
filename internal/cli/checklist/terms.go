package checklist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.org/commons/internal/text/words"
)

// keys gives the term that each word in brackets stands for.
var keys = map[string]string{
	"after": "after", "depends on": "after", "blocked by": "after",
	"assignee": "assignee", "assigned to": "assignee", "to": "assignee",
	"priority": "priority", "branch": "branch",
}

var (
	lastBrackets = regexp.MustCompile(`\(((?:[^()]|\([^()]*\))*)\)[\s.]*$`)
	// A colon may be left out before a number, as in "after 2". Otherwise "after lunch" could not end a title.
	termStart = regexp.MustCompile(`(?i)(?:^|[;,])\s*(?:([a-z]+(?: on| by| to)?)\s*[:=]|(after|depends on|blocked by|priority)\s+([#+-]?\d))`)
)

// readTerms parts an item's first line into its title and the terms in brackets at its end.
func (it *item) readTerms() error {
	it.task.Title, it.task.Body = strings.Join(strings.Fields(it.heading), " "), it.body()
	for {
		m := lastBrackets.FindStringSubmatchIndex(it.task.Title)
		if m == nil {
			break
		}
		read, err := it.readBrackets(it.task.Title[m[2]:m[3]])
		if err != nil {
			return err
		}
		if !read {
			break
		}
		it.task.Title = strings.TrimSpace(it.task.Title[:m[0]])
	}
	if it.task.Title == "" {
		return errors.New("it has no title")
	}
	return nil
}

// readBrackets reports whether what is in brackets is terms, and no part of the title.
func (it *item) readBrackets(inside string) (bool, error) {
	starts := termStart.FindAllStringSubmatchIndex(inside, -1)
	if len(starts) == 0 || starts[0][0] != 0 {
		return false, nil
	}
	for i, m := range starts {
		var key string
		from, to := m[1], len(inside)
		if m[2] >= 0 {
			key = inside[m[2]:m[3]]
		} else {
			key, from = inside[m[4]:m[5]], m[6]
		}
		if i+1 < len(starts) {
			to = starts[i+1][0]
		}
		key = strings.ToLower(key)
		if keys[key] == "" && i == 0 && !isTypo(key) {
			return false, nil
		}
		if err := it.setTerm(key, strings.Trim(inside[from:to], " ;,")); err != nil {
			return false, err
		}
	}
	return true, nil
}

func isTypo(key string) bool {
	return len(key) > 3 && words.Closest(key, slices.Sorted(maps.Keys(keys))) != ""
}

func (it *item) setTerm(key, value string) (err error) {
	if value == "" {
		return fmt.Errorf("%s has no value", key)
	}
	switch keys[key] {
	case "after":
		it.after = append(it.after, value)
	case "assignee":
		it.task.Assignee = strings.TrimPrefix(value, "@")
	case "branch":
		it.task.Branch = strings.Trim(value, "`")
	case "priority":
		if it.task.Priority, err = strconv.Atoi(value); err != nil {
			return fmt.Errorf("the priority %s is no whole number; the higher is taken first", words.Quote(value))
		}
	default:
		return fmt.Errorf("%s is none of after, assignee, priority and branch", words.Quote(key))
	}
	return nil
}

// index finds the items that a title or a number may mean.
type index map[string][]*item

// newIndex goes by the numbers that are written, or where there are none counts the items.
func newIndex(items []*item) index {
	known := index{}
	numbered := slices.ContainsFunc(items, func(it *item) bool { return it.number != 0 })
	for i, it := range items {
		number := it.number
		if !numbered {
			number = i + 1
		}
		for _, key := range slices.Compact([]string{titleKey(it.task.Title), strconv.Itoa(cmp.Or(number, -1))}) {
			known[key] = append(known[key], it)
		}
	}
	return known
}

func titleKey(title string) string {
	return norm.NFC.String(strings.ToLower(strings.Trim(title, " \"'“”`*.")))
}

var betweenNames = regexp.MustCompile(`[,;]`)

var onlyNumbers = regexp.MustCompile(`^(?:#?\d+|[\s,;&]|and)+$`)

var aNumber = regexp.MustCompile(`#?\d+`)

// link has an item come after its children, and after what it names. What is ticked is done already.
func (it *item) link(known index) error {
	earlier := slices.Clone(it.children)
	for _, written := range it.after {
		for _, name := range known.namesIn(written) {
			if id, err := strconv.ParseInt(strings.TrimPrefix(name, "#"), 10, 64); err == nil && name[0] == '#' {
				it.task.After = append(it.task.After, id)
				continue
			}
			switch found := known[titleKey(name)]; len(found) {
			case 0:
				return fmt.Errorf("after names %s, which is no item's title or number; a task that is filed already is written as #412", words.Quote(name))
			case 1:
				earlier = append(earlier, found[0])
			default:
				return fmt.Errorf("after names %s, which may be the item on line %d or on line %d", words.Quote(name), found[0].line, found[1].line)
			}
		}
	}
	for _, e := range earlier {
		if !e.ticked {
			it.task.AfterItems = append(it.task.AfterItems, e.position)
		}
	}
	return nil
}

// namesIn parts a list of names, unless it is one title with a comma in it.
func (known index) namesIn(written string) (names []string) {
	switch {
	case known[titleKey(written)] != nil:
		return []string{written}
	case onlyNumbers.MatchString(written):
		return aNumber.FindAllString(written, -1)
	}
	for _, name := range betweenNames.Split(written, -1) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
