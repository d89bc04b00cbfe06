package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.org/commons/internal/cli"
	"example.org/commons/internal/policy/next"
	"example.org/commons/internal/policy/next/nexttest"
)

func TestEveryNextStepParsesAsACommand(t *testing.T) {
	for _, steps := range nexttest.Steps() {
		for _, step := range steps {
			line := next.Command(step)
			var args []string
			for _, word := range shellWord.FindAllString(line, -1)[1:] {
				args = append(args, nexttest.Filled(strings.Trim(word, "'")))
			}

			var ran *cobra.Command
			root := cli.Root(local())
			for _, c := range everyCommand(root) {
				c.PostRun = nil
				c.RunE = func(cmd *cobra.Command, _ []string) error {
					ran = cmd
					return nil
				}
			}
			root.SetArgs(args)
			if err := root.Execute(); err != nil || ran == nil || !ran.HasParent() {
				t.Errorf("%s runs no command: %v", line, err)
			}
			for name, value := range step.Arguments {
				// The command waits by itself, and --grant takes no value.
				if name != "wait" && name != "grant" && !slices.Contains(args, value) {
					t.Errorf("%s leaves out %s=%s", line, name, value)
				}
			}
		}
	}
}
