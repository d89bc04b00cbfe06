// Package shellmatch says whether a line of shell runs a command that fits a
// pattern. It reads the line and runs nothing, so it does not see into scripts.
package shellmatch

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for what only running the line would tell. It is itself shell, for a line within a line.
const unknown = "${_}"

// mostLines bounds the lines within a line, as in bash -c, which can refer to themselves.
const mostLines = 64

// Commands are the argument lists that a line may run.
type Commands [][]string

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
			p.found = append(p.found, words[i:min(i+64, len(words))])
		}
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				p.variables[n.Name.Value] = p.text(n.Value.Parts, false)
			}
		case *syntax.Stmt:
			if call, ok := n.Cmd.(*syntax.CallExpr); ok {
				p.command(p.arguments(call.Args), p.input(n.Redirs))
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

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/"))), ".exe")
}

// Match reports whether one of the commands fits a pattern. In a pattern, * by
// itself is any arguments or none, and within a word any characters.
func (c Commands) Match(pattern string) bool {
	want := strings.Fields(pattern)
	if file, err := syntax.NewParser().Parse(strings.NewReader(pattern), ""); err == nil && len(file.Stmts) == 1 {
		if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok {
			want = new(parser).arguments(call.Args)
		}
	}
	if len(want) == 0 {
		return false
	}
	want = spread(want)
	return slices.ContainsFunc(c, func(args []string) bool {
		if want[0] == "*" {
			return fits(want, spread(args))
		}
		return Glob(programName(want[0]), programName(args[0])) && fits(want[1:], spread(args)[1:])
	})
}

// spread makes --context=staging the same as --context staging.
func spread(args []string) (out []string) {
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		return args
	}
	for _, arg := range args {
		if flag, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			out = append(out, flag, value)
		} else {
			out = append(out, arg)
		}
	}
	return out
}

// fits takes an argument that is not known to be whatever would fit.
func fits(want, args []string) bool {
	return wildcard(want, args, "*", func(w, arg string) bool {
		return Glob(w, arg) || strings.Contains(arg, unknown) && Glob(strings.ReplaceAll(arg, unknown, "*"), w)
	})
}

// Glob reports whether s fits a pattern in which * is any characters.
func Glob(pattern, s string) bool {
	return wildcard([]byte(pattern), []byte(s), '*', func(a, b byte) bool { return a == b })
}

func wildcard[T comparable](pattern, items []T, star T, same func(want, have T) bool) bool {
	p, i, lastStar, resume := 0, 0, -1, 0
	for i < len(items) {
		switch {
		case p < len(pattern) && pattern[p] == star:
			lastStar, resume = p, i
			p++
		case p < len(pattern) && same(pattern[p], items[i]):
			p, i = p+1, i+1
		case lastStar >= 0:
			resume++
			p, i = lastStar+1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(rest T) bool { return rest != star })
}
