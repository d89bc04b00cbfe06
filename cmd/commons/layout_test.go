package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// TestImportLayout keeps the arrows of docs/architecture.md. A new package must be added here.
func TestImportLayout(t *testing.T) {
	allowed := map[string]string{
		"api":    "",
		"client": "api",

		"commons":     "api bench client demo localserver cli config ledger server termtext",
		"cli":         "intake monitor api client applyfile await credentials importfile ledger runner termtext agentconf bridge githook hook shellmatch localserver worktree",
		"applyfile":   "api input",
		"await":       "api client",
		"credentials": "api",
		"importfile":  "api",
		"runner":      "api client await termtext",
		"termtext":    "",

		"server":  "notify console federation api backup config core files httpapi httpio ledger mcpapi store guide",
		"config":  "api policy",
		"httpapi": "intake api core httpio input",
		"mcpapi":  "api core httpio input",
		"httpio":  "api",
		"input":   "api",

		"agentconf":   "termtext",
		"bridge":      "api credentials",
		"guide":       "",
		"localserver": "",
		"search":      "api policy store",
		"githook":     "termtext worktree",
		"hook":        "api client credentials localserver shellmatch termtext worktree",
		"shellmatch":  "",
		"worktree":    "",

		"console": "api core httpio input termtext",
		"demo":    "api client",

		"backup":     "files store",
		"files":      "",
		"core":       "secrets api search backup files ledger policy store",
		"store":      "api ledger policy",
		"policy":     "api",
		"intake":     "api",
		"monitor":    "api client await intake",
		"notify":     "api core",
		"secrets":    "",
		"federation": "api config core httpio",
		"ledger":     "",

		"bench":      "api client",
		"faults":     "",
		"servertest": "api client config server storetest",
		"storetest":  "store",
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name := path.Base(paths[0])
		may, known := allowed[name]
		if !known {
			t.Errorf("%s is not in the layout", paths[0])
		}
		for _, imported := range paths[1:] {
			first, _, _ := strings.Cut(imported, "/")
			var wrong bool
			switch {
			case strings.HasPrefix(imported, "example.org/commons/"):
				wrong = !slices.Contains(strings.Fields(may), path.Base(imported))
			case name == "api" || name == "client":
				wrong = strings.Contains(first, ".") // public packages bring in no other module
			case name == "policy" || name == "ledger":
				wrong = first == "os" || imported == "net" || first == "database"
			case first == "database":
				wrong = name != "store"
			}
			if wrong {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}
