package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func sources(t *testing.T, patterns ...string) string {
	t.Helper()
	var all strings.Builder
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all.Write(data)
		}
	}
	return all.String()
}

func TestEveryRouteHasACommand(t *testing.T) {
	routes := regexp.MustCompile(`(\w+) += Route\[`).FindAllStringSubmatch(sources(t, "../../api/*.go"), -1)
	if len(routes) == 0 {
		t.Fatal("found no routes")
	}
	commands := sources(t, "*.go", "../agent/await/*.go", "../agent/monitor/*.go")
	for _, route := range routes {
		// These are other forms of routes that have one, or go through client.Upload.
		if !slices.Contains([]string{"Stream", "TakeCloudEvents", "TakeAlertmanager", "UploadFile"}, route[1]) && !regexp.MustCompile(`\bapi\.`+route[1]+`\b`).MatchString(commands) {
			t.Errorf("no command uses api.%s", route[1])
		}
	}
}

var shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[;>&|]|[^\s;]+`)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	manual := sources(t, "../../docs/*.md")
	walk(Root(Local{}), func(cmd *cobra.Command) {
		if !cmd.HasParent() {
			return
		}
		if !strings.Contains(manual, "`"+strings.TrimPrefix(cmd.CommandPath(), "commons ")) {
			t.Errorf("the docs leave out %s", cmd.CommandPath())
		}
		for _, example := range strings.Split(cmd.Example, "\n") {
			_, line, found := strings.Cut(example, "commons ")
			var args []string
			for _, word := range shellWord.FindAllString(line, -1) {
				if word == ";" || word == ">" || word == "&" || word == "|" {
					break
				}
				args = append(args, strings.Trim(word, `"'`))
			}
			root := Root(Local{})
			walk(root, func(c *cobra.Command) { c.RunE = func(*cobra.Command, []string) error { return nil } })
			root.SetArgs(args)
			if !found {
				t.Errorf("%s has no example", cmd.CommandPath())
			} else if err := root.Execute(); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
	})
}
