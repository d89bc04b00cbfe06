package next_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"example.org/commons/internal/policy/next/nexttest"
)

func TestTheSurfacesAreTestedWithEveryStep(t *testing.T) {
	source, err := os.ReadFile("next.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, m := range regexp.MustCompile(`(?m)^func ([A-Z]\w*)\(.*\) api\.Step \{`).FindAllSubmatch(source, -1) {
		declared = append(declared, string(m[1]))
	}
	slices.Sort(declared)
	if tested := slices.Sorted(maps.Keys(nexttest.Steps())); !slices.Equal(tested, declared) {
		t.Errorf("nexttest has %v, and next.go has %v", tested, declared)
	}
}
