package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/cli/applyfile"
)

func applyCommand() *cobra.Command {
	cmd := command("apply FILE", "Make or change the spaces, boards, resources and routes in a TOML file, all or none", "commons resource apply commons-rules.toml --dry-run")
	dryRun := cmd.Flags().Bool("dry-run", false, "show the difference, and change nothing")
	var file applyfile.File
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		file.Request.DryRun = *dryRun
		applied, err := client.Call(cmd.Context(), c, api.Apply, file.Request)
		if err != nil {
			return file.Locate(err)
		}
		err = display(cmd, applied, func(s *screen, applied api.Applied) {
			showApplied(s, applied)
			if *dryRun {
				s.notef("This was a dry run. Nothing was changed.")
			}
		})
		switch {
		case err != nil:
			return err
		case *dryRun && len(applied.Problems) > 0:
			return &exitError{status: exitFailed}
		}
		return testedAs(applied.Problems)
	}, func(cmd *cobra.Command, args []string) error {
		text, err := readText(cmd, args[0])
		if err != nil {
			return err
		}
		file, err = applyfile.Parse(text, func(path string) (string, error) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(args[0]), path)
			}
			return readText(cmd, path)
		})
		return err
	})
}

func showApplied(s *screen, applied api.Applied) {
	if len(applied.Differences) == 0 {
		s.linef("No difference.")
	}
	for _, d := range applied.Differences {
		s.linef("%s %s %s", cmp.Or(onlyIf(d.Created, "create"), "update"), d.Kind, d.Name)
		for _, f := range d.Fields {
			if f.Field != "name" {
				s.linef("  %s: %s%s", f.Field, onlyIf(!d.Created, cmp.Or(string(f.From), "unset")+" -> "), cmp.Or(string(f.To), "unset"))
			}
		}
	}
	showProblems(s, applied.Problems)
}
