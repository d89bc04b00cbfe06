package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module        = "example.org/commons/"
	belowFeatures = "api engine event policy storage text"
)

// arrows says what the packages in each folder may import, as docs/architecture.md
// draws it. A folder stands for all below it, unless a longer one is listed.
var arrows = map[string]string{
	"api":         "",
	"client":      "api",
	"cmd/commons": "api client cli agent server config storage/ledger text",

	"cli":   "api client cli agent policy/next policy/detect storage/ledger text",
	"agent": "api client agent policy/next policy/detect text",

	"server":            "api config engine ops policy server surface storage",
	"server/servertest": "api client config server storage/store/storetest surface/gateway",
	"surface":           "api config engine ops policy/next policy/detect surface text",

	// Each feature may call only those before it.
	"ops":            "engine ops storage",
	"ops/board":      belowFeatures,
	"ops/identity":   belowFeatures + " ops/board",
	"ops/govern":     belowFeatures + " ops/board ops/identity",
	"ops/task":       belowFeatures + " ops/board ops/identity ops/govern",
	"ops/traffic":    belowFeatures + " ops/board ops/identity ops/govern",
	"ops/gateway":    belowFeatures + " ops/govern ops/traffic",
	"ops/moderation": belowFeatures + " ops/board ops/identity ops/govern",
	"ops/oversight":  belowFeatures + " ops/board ops/identity ops/govern ops/task ops/traffic ops/moderation",
	"ops/finding":    belowFeatures + " ops/board ops/identity ops/govern ops/traffic ops/oversight",
	"ops/space":      belowFeatures + " ops/board ops/identity ops/govern ops/traffic ops/moderation ops/oversight ops/finding",
	"engine":         "api event policy storage/ledger storage/reserve storage/store text/input text/secrets",

	"storage":        "api event policy storage text",
	"storage/ledger": "",
	"policy":         "api event policy text/words",
	"event":          "api",
	"config":         "api policy",
	"text":           "api text",
}

// pure packages do no I/O.
var pure = []string{"policy", "event", "storage/ledger"}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func shortName(importPath string) string {
	return strings.TrimPrefix(strings.TrimPrefix(importPath, module), "internal/")
}

// folderOf gives the longest folder in arrows that holds a package, or "".
func folderOf(pkg string) (longest string) {
	for folder := range arrows {
		if within(pkg, folder) && len(folder) > len(longest) {
			longest = folder
		}
	}
	return longest
}

func mayImport(pkg, importPath string) bool {
	root, _, _ := strings.Cut(importPath, "/")
	switch {
	case strings.HasPrefix(importPath, module):
		return slices.ContainsFunc(strings.Fields(arrows[folderOf(pkg)]), func(folder string) bool {
			return within(shortName(importPath), folder)
		})
	case pkg == "api" || pkg == "client":
		return !strings.Contains(root, ".") // public packages bring in no other module
	case slices.Contains(pure, pkg):
		return root != "os" && root != "database" && importPath != "net"
	case root == "database":
		return pkg == "storage/store"
	}
	return true
}

func TestImportLayout(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := shortName(paths[0])
		if folderOf(pkg) == "" {
			t.Errorf("%s is not in the layout", pkg)
		}
		for _, imported := range paths[1:] {
			if !mayImport(pkg, imported) {
				t.Errorf("%s must not import %s", pkg, imported)
			}
		}
	}
}
