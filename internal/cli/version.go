package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

func versionCommand(version string) *cobra.Command {
	cmd := command("version", "Show which build this is", "commons version")
	cmd.Hidden = true // the help lists --version
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		build := struct {
			Version  string `json:"version"`
			Go       string `json:"go"`
			Platform string `json:"platform"`
		}{version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
		return Print(cmd, build, fmt.Sprintf("commons %s (%s, %s)", build.Version, build.Go, build.Platform))
	}
	return cmd
}
