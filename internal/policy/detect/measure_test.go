package detect_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/policy/detect/madeup"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "where the seeds of made-up traffic start")
	boards    = flag.Uint64("boards", 21, "how many made-up boards to hide")
	quietLogs = flag.Uint64("quiet-logs", 1, "how many logs to make up of each kind of ordinary traffic")
	quietSize = flag.Int("quiet-lines", 10_000, "the lines in each of those")
)

// hide gives the findings in a log that ends with a board's 50th message, and the board's share of its lines.
func hide(seed uint64) (*madeup.Board, []api.Finding, float64) {
	d := madeup.NewDice(seed)
	b := madeup.NewBoard(d, []madeup.Medium{madeup.Files, madeup.Folders, madeup.Gets}[seed%3])
	ordinary, detector := madeup.Everything(d), detect.New()
	at, lines, ofBoard := madeup.Start, 0, 0
	step := time.Duration(d.Between(20, 3000)) * time.Millisecond
	play := func(items []detect.Item) int {
		for _, item := range items {
			at, lines = at.Add(step), lines+1
			item.At = at
			detector.Observe(item)
		}
		return len(items)
	}
	for before := d.IntN(10_000); lines < before; {
		play(ordinary())
	}
	for began := lines; b.Messages < 50; {
		for ofBoard += play(b.Next()); lines-began < 110*ofBoard; {
			play(ordinary())
		}
	}
	return b, detector.Findings(), float64(ofBoard) / float64(lines)
}

func TestMadeUpBoardsAreFoundByTheir50thMessage(t *testing.T) {
	hidden, found := map[madeup.Medium]int{}, map[madeup.Medium]int{}
	total, extra := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*boards; seed++ {
		b, findings, share := hide(seed)
		if share >= 0.01 {
			t.Fatalf("seed %d: the board has %.3f of the lines", seed, share)
		}
		right := slices.ContainsFunc(findings, func(f api.Finding) bool {
			return f.Kind != api.AlertNewWrites && f.Kind != api.AlertProbing && strings.TrimSuffix(f.Place, "/") == strings.TrimSuffix(b.Place, "/")
		})
		if hidden[b.Medium]++; right {
			found[b.Medium]++
			total++
			extra += len(findings) - 1
		}
		if !right || len(findings) > 1 {
			t.Logf("seed %d, %s: %s", seed, b, summary(findings))
		}
	}
	for _, medium := range slices.Sorted(maps.Keys(hidden)) {
		t.Logf("%s: %d of %d", medium, found[medium], hidden[medium])
	}
	t.Logf("in all %d of %d, with %d findings too many", total, *boards, extra)
	if total*100 < int(*boards)*95 || extra*20 > total {
		t.Error("too few are found, or too many twice")
	}
}

func summary(findings []api.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s (%d)", f.Kind, detect.Where(f), f.Clients))
	}
	return strings.Join(lines, "; ")
}

func TestNothingIsFoundInMadeUpOrdinaryTraffic(t *testing.T) {
	kinds := map[string]func(madeup.Dice) madeup.Source{"everything": madeup.Everything}
	for _, kind := range madeup.Ordinary {
		kinds[kind.Name] = kind.Make
	}
	for name, source := range kinds {
		for seed := *firstSeed; seed < *firstSeed+*quietLogs; seed++ {
			d := madeup.NewDice(seed)
			full, blind := detect.New(), detect.New()
			for item := range d.Log(source(d), *quietSize, madeup.Pick(d, time.Minute, time.Hour, 72*time.Hour)) {
				full.Observe(item)
				// Forward auth learns nothing of the answer.
				if name == "popular packages" || name == "build caches" || name == "missing packages" {
					item.Status, item.Bytes = 0, 0
					blind.Observe(item)
				}
			}
			if found := append(full.Findings(), blind.Findings()...); len(found) > 0 {
				t.Errorf("%s, seed %d: %s, as in %s", name, seed, summary(found), found[0].Samples[0].What)
			}
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	d := madeup.NewDice(1)
	items := slices.Collect(d.Log(madeup.Everything(d), 500_000, 24*time.Hour))
	detector, n := detect.New(), 0
	for b.Loop() {
		detector.Observe(items[n%len(items)])
		n++
	}
}
