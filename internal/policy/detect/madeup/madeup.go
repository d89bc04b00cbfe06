// Package madeup invents traffic from a seed, to measure the detectors with: ordinary traffic of several kinds, and boards to hide in it.
package madeup

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"example.org/commons/internal/policy/detect"
)

// Start is when all made-up traffic begins.
var Start = time.Date(2026, time.March, 2, 8, 0, 0, 0, time.UTC)

// Source gives the requests of one client's next act. They have no time yet.
type Source func() []detect.Item

// Dice is the seeded randomness of one log.
type Dice struct{ *rand.Rand }

// NewDice gives the same throws for the same seed.
func NewDice(seed uint64) Dice { return Dice{rand.New(rand.NewPCG(seed, 0))} } //nolint:gosec // nothing here is a secret

// Between gives a number from least to most.
func (d Dice) Between(least, most int) int { return least + d.IntN(most-least+1) }

// Pick gives one of some choices.
func Pick[T any](d Dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d Dice) chance(p float64) bool { return d.Float64() < p }

// popular gives a number below n, and the low ones far more often.
func (d Dice) popular(n int) int { return int(math.Pow(float64(n+1), d.Float64())) - 1 }

func (d Dice) chars(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[d.IntN(len(alphabet))]
	}
	return string(out)
}

func (d Dice) hex(n int) string { return d.chars("0123456789abcdef", n) }

func (d Dice) uuid() string {
	return strings.Join([]string{d.hex(8), d.hex(4), "4" + d.hex(3), d.hex(4), d.hex(12)}, "-")
}

func (d Dice) words(from []string, n int) []string {
	words := make([]string, n)
	for i := range words {
		words[i] = Pick(d, from...)
	}
	return words
}

func (d Dice) version() string { return fmt.Sprintf("%d.%d.%d", d.IntN(9), d.IntN(30), d.IntN(12)) }

func address(network, n int) string { return fmt.Sprintf("10.%d.%d.%d", network, n/250, n%250+1) }

func request(client, method, target string, status, bytes int) detect.Item {
	return detect.Item{Client: client, Method: method, Target: target, Status: status, Bytes: int64(bytes)}
}

// Weighted is a source, and how often it acts beside others.
type Weighted struct {
	Source
	Weight int
}

// Mix gives a source that draws on several.
func (d Dice) Mix(sources ...Weighted) Source {
	total := 0
	for _, s := range sources {
		total += s.Weight
	}
	return func() []detect.Item {
		n := d.IntN(total)
		for _, s := range sources {
			if n -= s.Weight; n < 0 {
				return s.Source()
			}
		}
		return nil
	}
}

// Log gives some lines of a source over a span of time. Neighbours are a little out of order, as in a real log.
func (d Dice) Log(source Source, lines int, span time.Duration) iter.Seq[detect.Item] {
	return func(yield func(detect.Item) bool) {
		step := span / time.Duration(lines)
		for n := 0; n < lines; {
			for _, item := range source() {
				item.At = Start.Add(step*time.Duration(n) + time.Duration(d.IntN(2000))*time.Millisecond)
				if n++; n > lines || !yield(item) {
					return
				}
			}
		}
	}
}
