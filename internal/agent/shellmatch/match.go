package shellmatch

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// programName leaves out a program's folder, and the version that a package runner is asked for.
func programName(word string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/"))), "@")
	return strings.TrimSuffix(name, ".exe")
}

// Hit is a command that a pattern fits.
type Hit struct {
	Pattern string
	Args    []string
}

// Match gives the first command that fits one of the patterns and none of the exceptions.
// In both, * by itself is any arguments or none, and within a word any characters.
func (c Commands) Match(patterns, exceptions []string) (Hit, bool) {
	if len(c) == 0 {
		return Hit{}, false
	}
	var free []pattern
	for _, exception := range exceptions {
		free = append(free, parsePattern(exception))
	}
	for _, text := range patterns {
		want := parsePattern(text)
		for _, command := range c {
			if want.mayBe(command) && !slices.ContainsFunc(free, func(p pattern) bool { return p.surelyIs(command.Args) || p.surelyIs(command.within) }) {
				return Hit{text, command.Args}, true
			}
		}
	}
	return Hit{}, false
}

// pattern is a program and its arguments.
type pattern []string

// shellSyntax are the characters with which a shell's words can differ from those between spaces.
const shellSyntax = "\"'`\\$;&|<>()#!\n"

func parsePattern(text string) pattern {
	words := strings.Fields(text)
	// A hook reads thousands, and the parser is slow to set up.
	if len(words) == 0 || !strings.ContainsAny(text, shellSyntax) && !strings.Contains(words[0], "=") {
		return spread(words)
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil && len(file.Stmts) == 1 {
		if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok {
			words = new(parser).arguments(call.Args)
		}
	}
	return spread(words)
}

func (p pattern) names(program string) bool { return Glob(programName(p[0]), programName(program)) }

// surelyIs is for exceptions, so it gives no benefit of any doubt.
func (p pattern) surelyIs(args []string) bool {
	if len(p) == 0 || len(args) == 0 {
		return false
	}
	if p[0] == "*" {
		return wildcard(p, spread(args), "*", Glob)
	}
	return p.names(args[0]) && wildcard(p[1:], spread(args[1:]), "*", Glob)
}

// mayBe lets options come before each of the pattern's first plain words, which are subcommands.
func (p pattern) mayBe(c Command) bool {
	switch {
	case len(p) == 0:
		return false
	case p[0] == "*":
		return c.within == nil && fits(p, spread(c.Args))
	case !p.names(c.Args[0]):
		return false
	}
	want, args, starts := p[1:], spread(c.Args[1:]), []int{0}
	for ; len(want) > 0 && want[0] != "*" && !isOption(want[0]); want = want[1:] {
		starts = afterSubcommand(want[0], args, starts)
	}
	return slices.ContainsFunc(starts, func(start int) bool {
		rest := args[start:]
		onlyAsks := len(rest) == 1 && (rest[0] == "--version" || rest[0] == "--help") && !slices.Contains(want, rest[0])
		return !onlyAsks && fits(want, rest)
	})
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// afterSubcommand gives each place that could follow a word, where only options lie between a start and the word.
// Which options take a value is not known, so both readings are followed.
func afterSubcommand(want string, args []string, starts []int) (next []int) {
	const mostReadings = 8
	reached := make([]bool, len(args)+2)
	for _, start := range starts {
		reached[start] = true
	}
	for i, arg := range args {
		mayBeValue := i > 0 && mayTakeValue(args[i-1])
		switch {
		case !reached[i]:
		case mayTakeValue(arg):
			reached[i+1], reached[i+2] = true, reached[i+2] || i+1 < len(args) && !isOption(args[i+1])
		case isOption(arg), strings.HasPrefix(arg, "+"): // as in cargo +nightly
			reached[i+1] = true
		case len(next) < mostReadings && (Glob(want, arg) || !mayBeValue && same(want, arg)):
			next = append(next, i+1)
		}
	}
	return next
}

func mayTakeValue(word string) bool {
	return isOption(word) && word != "--" && !strings.HasPrefix(word, "--no-")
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

func fits(want, args []string) bool { return wildcard(want, args, "*", same) }

// same takes an argument that is not known to be whatever would fit.
func same(want, arg string) bool {
	return Glob(want, arg) || strings.Contains(arg, unknown) && Glob(strings.ReplaceAll(arg, unknown, "*"), want)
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
