package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.org/commons/internal/cli"
)

func everyCommand(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, everyCommand(sub)...)
	}
	return all
}

func isListed(cmd *cobra.Command) bool {
	return cmd == nil || !cmd.Hidden && isListed(cmd.Parent())
}

func listedCommands(root *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(everyCommand(root), func(cmd *cobra.Command) bool { return !isListed(cmd) })
}

// spelling is how a command is typed, after the program's name.
func spelling(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "commons ") }

var shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[;>&|]|[^\s;]+`)

// examples gives the arguments of each of a command's examples.
func examples(cmd *cobra.Command) (all [][]string) {
	for example := range strings.Lines(cmd.Example) {
		_, line, _ := strings.Cut(example, "commons ")
		var args []string
		for _, word := range shellWord.FindAllString(line, -1) {
			if slices.Contains([]string{";", ">", "&", "|"}, word) {
				break
			}
			args = append(args, strings.Trim(word, `"'`))
		}
		all = append(all, args)
	}
	return all
}

func TestTheHelpFitsAScreen(t *testing.T) {
	var help bytes.Buffer
	root := cli.Root(local())
	root.SetOut(&help)
	root.SetArgs([]string{"--help"})
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile(`(?m)^  [a-z-]+  +[A-Z]`).FindAllString(help.String(), -1)
	if len(shown) == 0 || len(shown) > 35 {
		t.Errorf("the help lists %d commands, and 35 is the most:\n%s", len(shown), &help)
	}
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() && cmd.GroupID == "" {
			t.Errorf("%s is under no heading", cmd.Name())
		}
	}
}

func TestEveryNounFollowsThePattern(t *testing.T) {
	synonyms := map[string]string{
		"ls": "list", "get": "show", "read": "show", "status": "show", "describe": "show", "add": "create", "new": "create", "spawn": "create",
		"set": "update", "change": "update", "remove": "delete", "rm": "delete", "revisions": "history",
	}
	for _, noun := range listedCommands(cli.Root(local()))[1:] {
		if !noun.HasAvailableSubCommands() {
			continue
		}
		if strings.HasSuffix(noun.Name(), "s") {
			t.Errorf("%s is a plural", spelling(noun))
		}
		// The argument of hold is a number, which is no verb's name.
		if noun.ValidateArgs([]string{"word"}) == nil && spelling(noun) != "hold" {
			t.Errorf("%s takes an argument, which could be taken for one of its verbs", spelling(noun))
		}
		for i, verb := range noun.Commands() {
			if verb.Hidden || verb.HasAvailableSubCommands() {
				continue
			}
			// A route is replaced whole, where an update keeps what is left out.
			if usual, ok := synonyms[verb.Name()]; ok && spelling(verb) != "resource route set" {
				t.Errorf("%s: the verb for that is %s", spelling(verb), usual)
			}
			if strings.HasPrefix(verb.Short, "List ") != (verb.Name() == "list") {
				t.Errorf("%s: what lists is called list, and nothing else is", spelling(verb))
			}
			if verb.Name() == "list" && (i != 0 || verb.ValidateArgs(nil) != nil) {
				t.Errorf("%s must come first, and need no argument", spelling(verb))
			}
		}
	}
}

func TestEveryExampleParsesAndUsesAListedSpelling(t *testing.T) {
	for _, cmd := range listedCommands(cli.Root(local()))[1:] {
		if cmd.Example == "" {
			t.Errorf("%s has no example", spelling(cmd))
		}
		for _, args := range examples(cmd) {
			root := cli.Root(local())
			for _, c := range everyCommand(root) {
				c.RunE = func(*cobra.Command, []string) error { return nil }
				c.PostRun = nil
			}
			root.SetArgs(args)
			ran, err := root.ExecuteC()
			if err != nil {
				t.Errorf("%q: %v", args, err)
			} else if !ran.HasParent() || !isListed(ran) || !strings.HasPrefix(strings.Join(args, " "), spelling(ran)) {
				t.Errorf("%s has the example %q, which is not a listed spelling", spelling(cmd), args)
			}
		}
	}
}

func TestTheDocsNameEveryListedCommand(t *testing.T) {
	paths, _ := filepath.Glob("../../docs/*.md")
	var manual string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
	}
	for _, cmd := range listedCommands(cli.Root(local()))[1:] {
		if !strings.Contains(manual, "`"+spelling(cmd)) && !strings.Contains(manual, cmd.CommandPath()) {
			t.Errorf("the docs leave out %s", cmd.CommandPath())
		}
	}
}
