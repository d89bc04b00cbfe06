package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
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
	commands := sources(t, "*.go", "../agent/await/*.go", "../agent/monitor/*.go", "../agent/gatewayenv/*.go", "../agent/hook/*.go")
	for _, route := range routes {
		// These are other forms of routes that have one, or go through client.Upload.
		if !slices.Contains([]string{"Stream", "TakeCloudEvents", "TakeAlertmanager", "UploadFile"}, route[1]) && !regexp.MustCompile(`\bapi\.`+route[1]+`\b`).MatchString(commands) {
			t.Errorf("no command uses api.%s", route[1])
		}
	}
}
