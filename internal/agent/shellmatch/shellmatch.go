// Package shellmatch says whether a line of shell runs a command that fits a
// pattern. It reads the line and runs nothing, so it does not see into scripts.
package shellmatch

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for what only running the line would tell. It is itself shell, for a line within a line.
const unknown = "${_}"

// mostLines bounds the lines within a line, as in bash -c, which can refer to themselves.
const mostLines = 64

// Commands are what a line may run.
type Commands []Command

// Command is a program and its arguments.
type Command struct {
	Args []string
	// Input is its standard input, as far as the line shows it.
	Input string
	// dir is where the line has moved to by then, from where it began.
	dir string
	// within is the command among whose arguments it was only guessed to be.
	within []string
}

// Parse finds every command in a line, also behind wrappers such as sudo. It
// fails only for a line that is too much to follow, which could run anything.
func Parse(line string) (Commands, error) {
	if len(line) > longestLine {
		return nil, errTooLong
	}
	p := parser{variables: map[string]string{}}
	p.script(strings.ReplaceAll(line, "\r\n", "\n"))
	if p.exhausted() {
		return nil, errExpands
	}
	return p.found, nil
}

type parser struct {
	budget
	found     Commands
	variables map[string]string
	lines     int
	dir       string
}

func (p *parser) script(line string) {
	if !p.spend(len(line) * parseCost) {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if p.lines++; err != nil || p.lines > mostLines {
		// Another shell may understand it, so any word could start a command.
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|(){}`'\"", r) })
		if !p.spend(len(words) * wordCost) {
			return
		}
		for i := range words {
			p.found = append(p.found, Command{Args: words[i:min(i+64, len(words))]})
		}
		return
	}
	defer func(dir string) { p.dir = dir }(p.dir)
	var within subshells
	piped := map[*syntax.Stmt]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				p.variables[n.Name.Value] = p.text(n.Value.Parts, false)
			}
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
				piped[n.Y] = p.output(n.X)
			}
		case *syntax.Subshell, *syntax.CmdSubst:
			within = append(within, subshell{n.End(), p.dir})
		case *syntax.Stmt:
			p.dir = within.leave(n.Pos(), p.dir)
			if call, ok := n.Cmd.(*syntax.CallExpr); ok {
				p.command(p.arguments(call.Args), cmp.Or(p.input(n.Redirs), piped[n]))
			}
		}
		return !p.exhausted()
	})
}

func (p *parser) arguments(words []*syntax.Word) (args []string) {
	for _, word := range words {
		text := p.text(word.Parts, false)
		if _, bare := word.Parts[0].(*syntax.ParamExp); bare && len(word.Parts) == 1 {
			for field := range strings.FieldsSeq(text) {
				if !p.spend(wordCost) {
					return nil
				}
				args = append(args, field)
			}
		} else {
			args = append(args, text)
		}
	}
	return args
}

// input gives a here-document or here-string.
func (p *parser) input(redirects []*syntax.Redirect) string {
	for _, r := range redirects {
		if r.Hdoc != nil {
			return p.text(r.Hdoc.Parts, true)
		} else if r.Op == syntax.WordHdoc {
			return p.text(r.Word.Parts, false)
		}
	}
	return ""
}

// output gives what a command plainly prints, for a shell that reads it from a pipe.
func (p *parser) output(stmt *syntax.Stmt) string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return ""
	}
	switch programName(call.Args[0].Lit()) {
	case "cat":
		return p.input(stmt.Redirs)
	case "echo":
		words := p.arguments(call.Args[1:])
		for len(words) > 0 && strings.HasPrefix(words[0], "-") {
			words = words[1:]
		}
		return strings.ReplaceAll(strings.Join(words, " "), `\n`, "\n")
	case "printf":
		return strings.ReplaceAll(strings.Join(p.arguments(call.Args[1:]), "\n"), `\n`, "\n")
	}
	return ""
}

func (p *parser) text(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("\"\\$`", part.Value[i+1]) >= 0) {
					i++
				}
				b.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(p.text(part.Parts, true))
		case *syntax.ParamExp:
			value := unknown
			if part.Param != nil && part.Exp == nil && part.Repl == nil && part.Slice == nil {
				if known, ok := p.variables[part.Param.Value]; ok {
					value = known
				}
			}
			if !p.spend(len(value)) {
				return ""
			}
			b.WriteString(value)
		default:
			b.WriteString(unknown)
		}
	}
	return b.String()
}
