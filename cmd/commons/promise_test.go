package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "add new promises to testdata/promises.txt, and write docs/reference again")

const promisesFile = "testdata/promises.txt"

// promises has a line for each thing that a program may rely on. A line can be
// added, and a change that takes one away is a break. What an operation requires
// is one line, so that requiring more takes it away too.
func promises(t *testing.T, s surface) (lines []string) {
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
	takes := func(what string, fields []field) {
		var required []string
		for _, f := range fields {
			if add("%s takes %s: %s", what, f.name, f.kind()); f.required && !strings.Contains(f.name, ".") {
				required = append(required, f.name)
			}
			for _, choice := range f.Enum {
				add("%s takes %s = %s", what, f.name, choice)
			}
		}
		add("%s requires only [%s]", what, strings.Join(required, " "))
	}
	for _, o := range s.operations {
		takes("http "+o.route, o.inputs())
		add("http %s gives %s", o.route, o.Responses["200"].schema().kind())
	}
	for name, reply := range s.replies {
		for _, f := range reply.fields("") {
			if add("reply %s has %s: %s", name, f.name, f.kind()); f.required {
				add("reply %s always has %s", name, f.name)
			}
		}
	}
	for _, tool := range s.tools {
		takes("mcp "+tool.Name, tool.InputSchema.fields(""))
	}
	for _, cmd := range s.commands {
		for _, name := range append([]string{cmd.Name()}, cmd.Aliases...) {
			add("cli %s%s", strings.TrimSuffix(cmd.CommandPath(), cmd.Name()), name)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if add("cli %s --%s", cmd.CommandPath(), f.Name); f.Shorthand != "" {
				add("cli %s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name)
			}
		})
	}
	for _, key := range s.keys {
		add("config %s", key)
	}
	for _, name := range append(exportedNames(t, "api"), exportedNames(t, "client")...) {
		add("go %s", name)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

// requiresLess reports whether a promise of which fields are required is kept by one that requires only some of them.
func requiresLess(promise string, kept []string) bool {
	const says = " requires only ["
	what, before, isSuch := strings.Cut(strings.TrimSuffix(promise, "]"), says)
	return isSuch && slices.ContainsFunc(kept, func(line string) bool {
		now, same := strings.CutPrefix(strings.TrimSuffix(line, "]"), what+says)
		return same && !slices.ContainsFunc(strings.Fields(now), func(name string) bool { return !slices.Contains(strings.Fields(before), name) })
	})
}

func TestThePromisesAreKept(t *testing.T) {
	text, err := os.ReadFile(promisesFile)
	if err != nil {
		t.Fatal(err)
	}
	made := slices.DeleteFunc(strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n"), func(line string) bool { return line == "" })
	slices.Sort(made)
	kept := promises(t, describeSurface(t))
	if broken := slices.DeleteFunc(without(made, kept), func(line string) bool { return requiresLess(line, kept) }); len(broken) > 0 {
		t.Fatalf("a program written against a release would break, as these no longer hold:\n%s", strings.Join(broken, "\n"))
	}
	if *update {
		err = os.WriteFile(promisesFile, []byte(strings.Join(kept, "\n")+"\n"), 0o644)
	} else if fresh := without(kept, made); len(fresh) > 0 {
		err = fmt.Errorf("these are new. To promise them, run go test ./cmd/commons -update:\n%s", strings.Join(fresh, "\n"))
	}
	if err != nil {
		t.Fatal(err)
	}
}
