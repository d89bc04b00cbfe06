package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/commons/internal/cli"
)

type page struct{ strings.Builder }

func newPage(title, intro string) *page {
	p := &page{}
	p.add("<!-- Made from the code by: go test ./cmd/commons -update -->\n\n# %s\n\n%s\n", title, intro)
	return p
}

func (p *page) add(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *page) table(fields []field, mark string) {
	if len(fields) > 0 {
		p.add("\n| Field | Type | |\n|---|---|---|\n")
	}
	for _, f := range fields {
		notes := f.Description
		if f.Enum != nil {
			notes = "One of " + strings.Join(f.Enum, ", ") + ". " + notes
		}
		if f.required {
			notes = mark + notes
		}
		p.add("| `%s` | %s | %s |\n", f.name, f.kind(), strings.NewReplacer("|", `\|`, "*", `\*`).Replace(strings.TrimSpace(notes)))
	}
}

func reference(s surface) map[string]*page {
	http := newPage("HTTP routes", "[The HTTP page](../http.md) covers tokens, errors and retries. A field that starts with `?` goes in the query. `/openapi.json` has the same.")
	for _, o := range s.operations {
		http.add("\n### `%s`\n\n%s. Gives %s. %s\n", o.route, o.Summary, o.Responses["200"].schema().kind(), o.Description)
		http.table(o.inputs(), "**Required.** ")
	}
	replies := newPage("Replies", "What [the routes](http.md) give. A later release may add fields.")
	for _, name := range slices.Sorted(maps.Keys(s.replies)) {
		replies.add("\n### %s\n", name)
		replies.table(s.replies[name].fields(""), "")
	}
	mcp := newPage("MCP tools", "[The MCP page](../mcp.md) covers connecting, and how results are framed.")
	for _, tool := range s.tools {
		mcp.add("\n### `%s`\n\n%s\n", tool.Name, tool.Description)
		mcp.table(tool.InputSchema.fields(""), "**Required.** ")
	}
	return map[string]*page{"http.md": http, "replies.md": replies, "mcp.md": mcp, "commands.md": commandsPage()}
}

func commandsPage() *page {
	p := newPage("Commands", "[The command line](../cli.md) covers identity, output and exit status.")
	root := cli.Root(local())
	for _, cmd := range listedCommands(root) {
		usage := strings.Trim(cmd.Example+"\n\n"+cmd.LocalFlags().FlagUsages(), "\n")
		p.add("\n### `%s`\n\n%s\n\n```text\n%s\n```\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmp.Or(cmd.Long, cmd.Short+"."), usage)
	}

	moved := map[string][]string{} // by the noun that they are now under
	for _, older := range slices.Sorted(maps.Keys(cli.OlderSpellings)) {
		noun, verb, _ := strings.Cut(cli.OlderSpellings[older], " ")
		entry := "`" + older + "`"
		if verb != older {
			entry += " (now `" + cli.OlderSpellings[older] + "`)"
		}
		moved[noun] = append(moved[noun], entry)
	}
	var plurals []string
	for _, cmd := range root.Commands() {
		for _, alias := range cmd.Aliases {
			plurals = append(plurals, "`"+alias+"`")
		}
	}
	p.add("\n## Older spellings\n\nThese work with all their flags and subcommands, though the help leaves them out. Unless another is given, the listed spelling has the noun in front.\n")
	p.add("\n| Noun | Older spellings |\n|---|---|\n")
	for _, noun := range slices.Sorted(maps.Keys(moved)) {
		p.add("| `%s` | %s |\n", noun, strings.Join(moved[noun], ", "))
	}
	p.add("| The singular | %s |\n", strings.Join(plurals, ", "))
	return p
}

func TestTheDocsAreCurrent(t *testing.T) {
	s := describeSurface(t)
	for name, p := range reference(s) {
		path := filepath.Join("../../docs/reference", name)
		if *update {
			if err := os.WriteFile(path, []byte(p.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if text, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(text), "\r", "") != p.String() {
			t.Errorf("docs/reference/%s is out of date: run go test ./cmd/commons -update", name)
		}
	}

	paths, _ := filepath.Glob("../../docs/*.md")
	top, _ := filepath.Glob("../../*.md")
	var manual string
	for _, path := range append(paths, top...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			_, err := os.Stat(target)
			linked, _ := os.ReadFile(target) // a folder has no text, and is given no heading
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if err != nil || link[2] != "" && !heading.MatchString(strings.ReplaceAll(string(linked), "'", "")) {
				t.Errorf("%s links to %s, which is not there", path, link[0])
			}
		}
	}
	for _, key := range s.keys {
		if last := key[strings.LastIndex(key, ".")+1:]; !regexp.MustCompile("[`.\n]" + last + "(`| =|\\])").MatchString(manual) {
			t.Errorf("the docs leave out the config key %s", key)
		}
	}
}
