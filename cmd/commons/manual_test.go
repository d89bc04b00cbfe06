package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func manualPages() []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	return append(pages, "../../README.md", "../../CONTRIBUTING.md")
}

// anchors gives the names by which a page's headings can be linked.
func anchors(page string) (names []string) {
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(m[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range manualPages() {
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil || m[2] != "" && !slices.Contains(anchors(readFile(t, target)), m[2]) {
				t.Errorf("%s: %s leads nowhere", page, m[0])
			}
		}
	}
}

func TestEachGuaranteeNamesTestsThatExist(t *testing.T) {
	var source strings.Builder
	err := filepath.WalkDir("../../internal", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == "testdata" {
			return filepath.SkipDir
		}
		if strings.HasSuffix(path, "_test.go") {
			source.WriteString(readFile(t, path))
		}
		return err
	})
	_, section, found := strings.Cut(readFile(t, "../../docs/security.md"), "|---|---|---|\n")
	if err != nil || !found {
		t.Fatal("there is no table of guarantees: ", err)
	}
	table, _, _ := strings.Cut(section, "\n\n")
	for row := range strings.Lines(table) {
		names := regexp.MustCompile(`Test\w+`).FindAllString(row, -1)
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(source.String(), "func "+name+"(") }) {
			t.Errorf("this names no test, or one that is gone: %s", row)
		}
	}
}
