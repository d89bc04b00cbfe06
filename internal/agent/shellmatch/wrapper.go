package shellmatch

import (
	"slices"
	"strings"
)

// wrapper is a program that runs its later arguments.
type wrapper struct {
	short, long string // its options that take a value
	skip        int    // arguments between its options and the command
	joins       bool   // it hands them to a shell as one line
}

func wrapperOf(program string) (wrapper, bool) {
	switch program {
	case "nohup", "setsid", "command", "builtin", "busybox", "unbuffer", "chronic", "caffeinate":
		return wrapper{}, true
	case "env":
		return wrapper{short: "uC", long: "unset chdir"}, true
	case "sudo", "doas", "runuser":
		return wrapper{short: "ugpChrtUDRT", long: "user group prompt host role type chdir chroot"}, true
	case "time":
		return wrapper{short: "fo", long: "format output"}, true
	case "nice", "ionice":
		return wrapper{short: "nc", long: "adjustment class classdata"}, true
	case "timeout", "gtimeout":
		return wrapper{short: "ks", long: "kill-after signal", skip: 1}, true
	case "stdbuf", "strace", "ltrace":
		return wrapper{short: "ioesp", long: "input output error"}, true
	case "exec":
		return wrapper{short: "a"}, true
	case "xargs":
		return wrapper{short: "IELnPsda", long: "max-args max-procs delimiter arg-file"}, true
	case "flock":
		return wrapper{short: "wE", long: "timeout wait", skip: 1}, true
	case "chroot", "taskset", "chrt":
		return wrapper{skip: 1}, true
	case "npx", "bunx", "uvx":
		return wrapper{short: "p", long: "package from with python"}, true
	case "eval":
		return wrapper{joins: true}, true
	case "watch":
		return wrapper{short: "n", long: "interval", joins: true}, true
	case "ssh":
		return wrapper{short: "BbcDEeFIiJLlmOoPpQRSWw", skip: 1, joins: true}, true
	}
	return wrapper{}, false
}

// inner gives the command among a wrapper's arguments.
func (w wrapper) inner(args []string) []string {
	for skip := w.skip; len(args) > 0; args = args[1:] {
		arg, takesValue := args[0], false
		name, _, assigns := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "--"):
			takesValue = slices.Contains(strings.Fields(w.long), arg[2:])
		case strings.HasPrefix(arg, "-"):
			takesValue = strings.IndexAny(arg, w.short) == len(arg)-1
		case assigns && !w.joins && !strings.ContainsAny(name, "/ "):
		case skip > 0:
			skip--
		default:
			return args
		}
		if takesValue && len(args) > 1 {
			args = args[1:]
		}
	}
	return nil
}

// asPerson is all that is noted of a commons command that uses the saved sign-in.
var asPerson = []string{"commons", "--me"}

// ActAsPerson reports whether one of the commands plainly is commons with --me.
func (c Commands) ActAsPerson() bool {
	return slices.ContainsFunc(c, func(command Command) bool { return slices.Equal(command.Args, asPerson) })
}

// command notes a command, and what it runs in turn.
func (p *parser) command(args []string, input string) {
	for len(args) > 0 && p.spendOn(args) {
		program, rest := programName(args[0]), args[1:]
		if program == "commons" { // commons run asks the gate itself, and a post is only words
			if own := rest[:slices.Index(append(slices.Clone(rest), "--"), "--")]; slices.Contains(spread(own), asPerson[1]) {
				p.found = append(p.found, Command{Args: asPerson})
			}
			return
		}
		p.found = append(p.found, Command{Args: args, Input: input, dir: p.dir})
		if program == "cd" || program == "pushd" || program == "popd" {
			p.changeDir(rest)
		}
		w, wraps := wrapperOf(program)
		switch {
		case isShell(program):
			p.shell(rest, input)
			return
		case program == "find":
			p.executed(rest)
			return
		case program == "command" && len(rest) > 0 && strings.EqualFold(rest[0], "-v"): // it only looks
			return
		case !wraps:
			p.launched(args, input)
			return
		}
		args = w.inner(rest)
		if program == "xargs" && len(args) > 0 {
			args = append(slices.Clip(args), unknown)
		}
		// One word with spaces is a line, as after env -S or flock -c.
		if w.joins || len(args) > 0 && strings.Contains(args[0], " ") && !strings.HasPrefix(args[0], "/") {
			p.script(strings.Join(args, " "))
			return
		}
	}
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su"}, program)
}

// shell follows the line after -c, or else the shell's input.
func (p *parser) shell(args []string, input string) {
	for i, arg := range args {
		if arg == "--command" || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c") {
			if line := (wrapper{short: "oO", joins: true}).inner(args[i:]); len(line) > 0 {
				p.script(line[0])
			}
			return
		}
	}
	p.script(input)
}

// executed follows what find is told to run.
func (p *parser) executed(args []string) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i]) {
			rest := args[i+1:]
			end := slices.IndexFunc(rest, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				return
			}
			p.command(rest[:end], "")
			i += end
		}
	}
}
