package shellmatch

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// There is no end to the programs that run another, so any that is not known
// may be one. These lists only spare a denial: what is missing from them hides nothing.
var (
	// takesText are programs whose arguments are words, patterns or files.
	takesText = strings.Fields(`echo printf man info help tldr apropos whatis which whereis type hash alias test [ grep egrep fgrep rg ag ack sed awk jq
		cat less more head tail wc sort diff tee ls cd pushd stat file du tree mkdir rmdir touch cp mv rm ln chmod chown tar pgrep pkill killall ps vi vim nano code gh`)
	// namesThings are subcommands whose arguments are names. So are git's, short of startsWork.
	namesThings = strings.Fields(`install reinstall uninstall add remove update upgrade show info view search why list ls get describe logs pull help`)
	// startsWork are the words after which a command is to be expected, whatever came before.
	startsWork = strings.Fields(`-- exec run foreach`)
	// takesLine are options whose value is often a line of shell.
	takesLine = strings.Fields(`-c --command --run --exec -x`)
)

// launched notes each argument of an unknown program that could start a command.
func (p *parser) launched(args []string, input string) {
	program := programName(args[0])
	if slices.Contains(takesText, program) {
		return
	}
	possible, certain := program != "git", false
	for i := 1; i < len(args) && !p.exhausted(); i++ {
		word, before := args[i], args[i-1]
		switch {
		case slices.Contains(startsWork, word) && (program != "git" || word != "--"):
			possible, certain = true, true
		case slices.Contains(namesThings, word) && !certain && !mayTakeValue(before):
			possible = false
		case strings.ContainsAny(word, " \n") && (slices.Contains(takesLine, before) || before == "foreach"):
			p.scriptIfShell(word)
		case !possible || isOption(word):
		case programName(word) == "commons" && i+1 < len(args) && args[i+1] == "run":
			p.command(args[i:], input)
			return
		default:
			p.guess(args[i:], args, input)
		}
	}
}

// guess notes a command that may be among another's arguments. Only its start is kept, since a long line has many.
func (p *parser) guess(args, within []string, input string) {
	const mostWords = 64
	args = args[:min(len(args), mostWords)]
	p.spend(wordCost)
	switch program := programName(args[0]); {
	case program == "commons":
		p.command(args, input)
	case isShell(program):
		p.shell(args[1:], input)
		fallthrough
	default:
		p.found = append(p.found, Command{Args: args, within: within})
	}
}

// scriptIfShell follows text that may as well be SQL or Python, in which no word is a command.
func (p *parser) scriptIfShell(text string) {
	if !p.spend(len(text) * parseCost) {
		return
	}
	if _, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
		p.script(text)
	}
}
