package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// section adds commands to parent, under a heading in its help.
func section(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		parent.AddCommand(cmd)
	}
}

// printUsage stands in for cobra's, which lists aliases and its own help command.
func printUsage(cmd *cobra.Command) error {
	var text strings.Builder
	block := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&text, "%s:\n%s\n\n", title, strings.TrimRight(body, "\n"))
		}
	}
	block("Usage", usageLines(cmd))
	block("Examples", cmd.Example)
	block("Commands", commandLines(cmd, ""))
	for _, g := range cmd.Groups() {
		block(g.Title, commandLines(cmd, g.ID))
	}
	block("Flags", cmd.LocalFlags().FlagUsages())
	block("Global flags", cmd.InheritedFlags().FlagUsages())
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "For more: %s COMMAND --help\n", cmd.CommandPath())
	}
	if !cmd.HasParent() {
		text.WriteString("For Tab completion: commons completion --help\n")
	}
	if spelling := cmd.Annotations[listedAs]; spelling != "" {
		fmt.Fprintf(&text, "This is an older spelling of: commons %s\n", spelling)
	}
	_, err := fmt.Fprintln(cmd.OutOrStderr(), strings.TrimRight(text.String(), "\n"))
	return err
}

func usageLines(cmd *cobra.Command) string {
	var lines string
	if cmd.Runnable() {
		lines += "  " + cmd.UseLine() + "\n"
	}
	if cmd.HasAvailableSubCommands() {
		lines += "  " + cmd.CommandPath() + " COMMAND\n"
	}
	return lines
}

// commandLines has a line for each listed subcommand in one of cmd's sections.
func commandLines(cmd *cobra.Command, section string) string {
	width := 0
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			width = max(width, len(sub.Name()))
		}
	}
	var lines strings.Builder
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && sub.GroupID == section {
			fmt.Fprintf(&lines, "  %-*s  %s\n", width, sub.Name(), sub.Short)
		}
	}
	return lines.String()
}
