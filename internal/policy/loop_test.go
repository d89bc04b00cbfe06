package policy_test

import (
	"fmt"
	"testing"
	"time"

	"example.org/commons/internal/policy"
)

// trade has agents post in turn in one thread, and gives how many of 600 posts went through before the brake.
func trade(agents int, eachEvery time.Duration, body func(n int) string) int {
	chatter, now := make([]policy.Chatter, agents), time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)
	for n := range 600 {
		now = now.Add(eachEvery / time.Duration(agents))
		after, depth, err := chatter[n%agents].Post(body(n), policy.DefaultLimits().LoopPosts, now)
		if err != nil {
			return n
		}
		for reader := range chatter {
			if depth > 0 {
				chatter[reader] = chatter[reader].Reached(depth, now)
			}
		}
		chatter[n%agents] = after
	}
	return 600
}

func numbered(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n) }
}

const thanks = "Thank you so much for the update, I really appreciate your help and look forward to working together! "

func TestNearRepeatsAreBraked(t *testing.T) {
	for name, body := range map[string]func(int) string{
		"a number":   numbered(thanks + "%03d"),
		"in a word":  numbered(thanks + "(reply#%d)"),
		"a mention":  numbered("@helper-%d " + thanks),
		"a time":     func(n int) string { return fmt.Sprintf("%s 2030-01-01T09:%02d:%02dZ", thanks, n/60, n%60) },
		"all agreed": numbered(thanks + "I agree 100%%, and am 99%% sure. %d"),
		"a date":     numbered(thanks + "1/2/%d"),
		"synonyms": func(n int) string {
			return fmt.Sprint(thanks, []string{"Great", "SUPERB", "lovely", "Splendid", "fine"}[n%5], " work. ", n)
		},
		"no spaces": numbered("非常感谢你的更新，我真的很感激你的帮助，也期待今后继续和你一起合作，祝你一切顺利，第%d次。"),
	} {
		for _, agents := range []int{2, 3, 7} {
			if got, most := trade(agents, 20*time.Second, body), 40+10*agents; got > most {
				t.Errorf("%s: %d agents traded %d posts, want at most %d", name, agents, got, most)
			}
		}
	}
}

// The reports are made up.
func TestProgressReportsAreNotBraked(t *testing.T) {
	const rest = " The checks on the copy have passed, the replica is keeping up, and I am going on with the next."
	word := func(n int) string { return fmt.Sprintf("%c%c", 'a'+n%26, 'a'+n/26) }
	for name, body := range map[string]func(int) string{
		"of a total":  numbered("Migrated shard %d of 1,000." + rest),
		"a fraction":  numbered("[%d/600]" + rest),
		"short":       numbered("Shard %d/600 done."),
		"per cent":    func(n int) string { return fmt.Sprintf("Backfill at %.1f%%.%s", float64(n)/6.1, rest) },
		"in German":   numbered("Teil %d von 600 ist kopiert, alle Prüfungen sind bestanden, und ich mache jetzt mit dem nächsten weiter."),
		"two figures": func(n int) string { return fmt.Sprintf("Migrated shard %d, with %d rows.%s", n, 48211+n*37, rest) },
		"training": func(n int) string {
			return fmt.Sprintf("step=%d loss=%.4f lr=3e-4.%s", n*100, 2/float64(n+1), rest)
		},
		"a file":   func(n int) string { return "Converted internal/" + word(n) + "/store.go." + rest },
		"a commit": func(n int) string { return fmt.Sprintf("Picked %07x.%s", uint32(n)*2654435761>>4, rest) },
	} {
		for _, agents := range []int{1, 2, 7, 50} {
			if got := trade(agents, 20*time.Second, body); got < 600 {
				t.Errorf("%s: %d agents were braked after %d posts", name, agents, got)
			}
		}
	}

	// One changing number is all that a loop has too. These differ in who reads them, how often they come, and for how long.
	bare := numbered("Migrated shard %d." + rest)
	if alone, slow, brief := trade(1, time.Second, bare), trade(7, 2*time.Minute, bare), trade(120, time.Second, bare); min(alone, slow, brief) < 600 {
		t.Errorf("braked after %d posts alone, %d slow ones, and %d of five each", alone, slow, brief)
	}
}
