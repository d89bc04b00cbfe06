package policy_test

import (
	"slices"
	"strings"
	"testing"

	"example.org/commons/internal/policy"
)

func FuzzScopes(f *testing.F) {
	f.Add("admin", "use:db-* post:a", "read:a")
	f.Add("Moderate:team*,own:*", "read:team-1 review:db", "review:db")
	f.Add("spawn:*", "dm:**", "signal:")
	f.Fuzz(func(t *testing.T, first, second, third string) {
		a, errA := policy.ParseScopes("a", []string{first})
		b, errB := policy.ParseScopes("b", []string{second})
		probe, errProbe := policy.ParseScope("probe", third)
		if errA != nil || errB != nil || errProbe != nil {
			return
		}
		if again, err := policy.ParseScopes("a", a.Strings()); err != nil || !slices.Equal(again, a) {
			t.Errorf("%v is read back as %v (%v)", a, again, err)
		}
		if got, want := a.Intersect(b).Include(probe), a.Include(probe) && b.Include(probe); got != want {
			t.Errorf("%v in both %v and %v: %v", probe, a, b, got)
		}
	})
}

func FuzzPaths(f *testing.F) {
	f.Add(`.\src\store\`)
	f.Add("a/ /../b/**")
	f.Add("/ a")
	f.Add("a /*")
	f.Fuzz(func(t *testing.T, text string) {
		paths, err := policy.ParsePaths("paths", []string{text})
		if err != nil || paths == nil {
			return
		}
		again, err := policy.ParsePaths("paths", paths)
		if err != nil || !slices.Equal(again, paths) || slices.Contains(strings.Split(paths[0], "/"), "..") {
			t.Errorf("%q is %q, and then %q (%v)", text, paths, again, err)
		}
	})
}
