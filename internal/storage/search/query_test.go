package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTheIndexIsAskedForFewTerms(t *testing.T) {
	for _, phrases := range []int{1, 3, mostPhrases} {
		var text string
		for i := range phrases {
			for j := range mostWords / phrases {
				text += fmt.Sprintf("w%dx%d-", i, j)
			}
			text += " "
		}
		parsed, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		l := Query{Phrases: parsed}.lookup()
		if len(l.All) != mostTerms || len(l.Phrases) != phrases || len(slices.Concat(l.Phrases...)) != mostTerms {
			t.Errorf("%d phrases ask for %v", phrases, l)
		}
	}
	parsed, _ := Parse("a-b " + strings.Repeat("c-", 30))
	if l := (Query{Phrases: parsed}).lookup(); len(slices.Concat(l.Phrases...)) != mostTerms {
		t.Errorf("phrases that fit are cut to %v", l.Phrases)
	}
}
