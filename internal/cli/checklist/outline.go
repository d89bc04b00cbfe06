package checklist

import (
	"regexp"
	"sort"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"example.org/commons/api"
)

// item is an entry of a list that has a box.
type item struct {
	line     int
	number   int // as written in a numbered list, or 0
	ticked   bool
	heading  string // what follows the box
	details  []string
	children []*item

	position int // among the unticked, from 1
	task     api.TaskItem
	after    []string // as written
}

var (
	box = regexp.MustCompile(`^\[[\s\p{Zs}]*([xX✓✔]?)[\s\p{Zs}]*\](?:[\s\p{Zs}]*$|[\s\p{Zs}]+(.*)|([^(\[].*))`)
	// strayBox is a line that was meant as an item, and that Markdown does not read as one.
	strayBox = regexp.MustCompile(`^[\s\p{Zs}\p{Pd}>*+•\d.)\\]*(\[[\s\p{Zs}xX]*\]([^(\[]|$)|[☐☑☒])`)
)

// Markdown's parser takes long over lists that nest without end.
const (
	mostBytes = 1 << 20
	mostDepth = 200 // in characters before a line's text
)

// stretch is the lines from one on, up to the next stretch.
type stretch struct {
	of   *item // nil for what stands outside every item
	code bool  // it is fenced, so a box in it is no item
}

type outliner struct {
	source    []byte
	starts    []int // where each line does
	items     []*item
	stretches map[int]stretch // by their first line
}

// outline gives a file's items in order, each with the lines that belong to it. Headings and paragraphs between lists are passed over.
func outline(file string) ([]*item, error) {
	o := outliner{source: []byte(file), stretches: map[int]stretch{}}
	lines, offset := strings.Split(file, "\n"), 0
	for i, line := range lines {
		o.starts, offset = append(o.starts, offset), offset+len(line)+1
		if offset > mostBytes {
			return nil, lineError(i+1, "a checklist may have %d MiB", mostBytes>>20)
		}
		if rest := strings.TrimLeft(line, " \t>-*+.)0123456789"); rest != "" && len(line)-len(rest) > mostDepth {
			return nil, lineError(i+1, "it is nested too deeply")
		}
	}
	if err := o.blocks(goldmark.DefaultParser().Parse(text.NewReader(o.source)), nil); err != nil {
		return nil, err
	}
	var in stretch
	for i, line := range lines {
		if s, starts := o.stretches[i+1]; starts {
			in = s
		}
		switch {
		case in.of != nil && in.of.line == i+1:
		case !in.code && strayBox.MatchString(line):
			return nil, lineError(i+1, `it has a box but is no item of a list; start it with "- [ ] ", indented no further than the item above allows`)
		case in.of != nil:
			in.of.details = append(in.of.details, line)
		}
	}
	return o.items, nil
}

func (o *outliner) lineAt(offset int) int { return sort.SearchInts(o.starts, offset+1) }

// blocks notes whom each block under a node belongs to.
func (o *outliner) blocks(parent ast.Node, of *item) error {
	for n := parent.FirstChild(); n != nil && n.Type() == ast.TypeBlock; n = n.NextSibling() {
		owner := of
		if entry, ok := n.(*ast.ListItem); ok {
			var err error
			if owner, err = o.entry(entry, of); err != nil {
				return err
			}
		}
		if n.Pos() >= 0 {
			o.stretches[o.lineAt(n.Pos())] = stretch{of: owner, code: n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindHTMLBlock}
		}
		if err := o.blocks(n, owner); err != nil {
			return err
		}
	}
	return nil
}

// entry gives the item that a list's entry is. One with no box is a detail of the item above it.
func (o *outliner) entry(n *ast.ListItem, parent *item) (*item, error) {
	first := n.FirstChild()
	if first == nil {
		return parent, nil // an empty row
	}
	var m []string
	if first.Lines().Len() > 0 {
		segment := first.Lines().At(0)
		m = box.FindStringSubmatch(strings.TrimSpace(string(segment.Value(o.source))))
	}
	switch {
	case m == nil && parent == nil:
		return nil, lineError(o.lineAt(n.Pos()), `it has no box; start it with "- [ ] ", or indent it under the item that it is a detail of`)
	case m == nil:
		return parent, nil
	}
	it := &item{line: o.lineAt(first.Lines().At(0).Start), ticked: m[1] != "", heading: m[2] + m[3]}
	if list := n.Parent().(*ast.List); list.IsOrdered() {
		it.number = writtenNumber(o.source[n.Pos():])
	}
	if parent != nil {
		parent.children = append(parent.children, it)
	}
	o.items = append(o.items, it)
	return it, nil
}

func writtenNumber(entry []byte) (n int) {
	for _, c := range entry {
		switch {
		case c >= '0' && c <= '9':
			n = 10*n + int(c-'0')
		case c != ' ' && c != '\t':
			return n
		}
	}
	return n
}

// body gives an item's details, without the indent that they share.
func (it *item) body() string {
	shared := -1
	for _, line := range it.details {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && (shared < 0 || len(line)-len(rest) < shared) {
			shared = len(line) - len(rest)
		}
	}
	var lines []string
	for _, line := range it.details {
		lines = append(lines, strings.TrimRight(line[min(max(shared, 0), len(line)):], " \t"))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
