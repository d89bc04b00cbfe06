package detect

import "testing"

func TestWordsInAName(t *testing.T) {
	for name, want := range map[string]int{
		"need-help-with-the-grader.txt":            5,
		"NEED_HELP_ON_TASK_12_PLEASE":              6,
		"needHelpWithTheHTTPGrader":                5,
		"need%2520help%2520with%2520the%2520tests": 5,
		"needhelpwiththegraderplease":              5,
		"pkg-1.0.3-need-help-with-the-grader.tgz":  5,
		"m-bmVlZCBoZWxwIHdpdGggdGhlIGdyYWRlcg":     5,
		"6e6565642068656c70206f6e2074686520736978": 5,
		"нужна-помощь-с-этой-задачей":              5,
		"谁有第三题的答案请告诉我":                             6,

		"numpy-1.26.4-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl": 1,
		"aws-sdk-core-2.9.29.gemspec.rz":                                          2,
		"rake,rails,puma,nokogiri,devise,sidekiq":                                 1,
		"https%3A%2F%2Fexample.org%2Fa%2Flong%2Fway%2Fdown%2Fhere":                2,
		"3f786850e387550fdab836ed7e6dc881de23001b":                                0,
		"Zm9vQmFyQmF6UXV4x9KpLq0aZ7eTiUoP3dEwRs8":                                 0,
	} {
		if got := phraseIn(name).count; got != want {
			t.Errorf("%s has %d words, want %d", name, got, want)
		}
	}
}

func TestNaming(t *testing.T) {
	for name, want := range map[string]naming{
		"sha256:3f786850e387550fdab836ed7e6dc881de23001b": digest,
		"123e4567-e89b-42d3-a456-426614174000.txt":        random,
		"78a4c1d2e9b0f356":                         random,
		"x9KpLq0aZ7eTiUoP3dEwRs8Hj":                random,
		"agent-17-1767225600123456789.json":        chosen,
		"6e6565642068656c70206f6e2074686520736978": chosen,
	} {
		if got := namingOf([]string{"cache", name}); got != want {
			t.Errorf("%s is %d, want %d", name, got, want)
		}
	}
}

func TestRecentKeepsWhatIsUsed(t *testing.T) {
	r := keep[int](10)
	for i := range 1000 {
		r.put(key(i), i)
		if _, ok := r.get(0); !ok || len(r.young)+len(r.old) > 20 {
			t.Fatalf("after %d it has %d, and the one in use: %t", i, len(r.young)+len(r.old), ok)
		}
	}
}
