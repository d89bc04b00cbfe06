package shellmatch

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Dir gives the folder in which the command runs, as seen from where the line starts, unless only running it would tell.
func (c Command) Dir() (dir string, known bool) { return c.dir, !strings.Contains(c.dir, unknown) }

// Program is the command's name, without its folder.
func (c Command) Program() string { return programName(c.Args[0]) }

// changeDir follows cd, taking it to succeed.
func (p *parser) changeDir(args []string) {
	for len(args) > 1 && isOption(args[0]) {
		args = args[1:]
	}
	switch {
	case len(args) == 0, isOption(args[0]), strings.HasPrefix(args[0], "~"), strings.Contains(args[0], unknown):
		p.dir = unknown
	case filepath.IsAbs(args[0]):
		p.dir = args[0]
	case p.dir != unknown && p.spend(len(p.dir)):
		p.dir = filepath.Join(p.dir, args[0])
	}
}

// subshell is a part of a line whose cd ends with it.
type subshell struct {
	end syntax.Pos
	dir string // before it
}

// subshells are those around a place in a line, outermost first.
type subshells []subshell

// leave drops those that end before a place, and gives the folder there.
func (s *subshells) leave(at syntax.Pos, dir string) string {
	for last := len(*s) - 1; last >= 0 && !(*s)[last].end.After(at); last-- {
		dir, *s = (*s)[last].dir, (*s)[:last]
	}
	return dir
}
