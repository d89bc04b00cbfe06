package detect

import (
	"slices"
	"time"

	"example.org/commons/api"
)

const mostStretches = 48

// widths are in seconds. Each is a multiple of the one before, so stretches join exactly. After the last, they double.
var widths = []int64{1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86400}

// timeline counts requests in stretches that widen as the time that they cover grows.
type timeline struct {
	widened     int
	first, last int64 // in Unix seconds
	counts      map[int64]int
}

func (t *timeline) width() int64 {
	if beyond := t.widened - len(widths) + 1; beyond > 0 {
		return widths[len(widths)-1] << beyond
	}
	return widths[t.widened]
}

func (t *timeline) startOf(second int64) int64 {
	width := t.width()
	return second - (second%width+width)%width
}

func (t *timeline) add(at time.Time, requests int) {
	second := at.Unix()
	if t.counts == nil {
		t.counts, t.first, t.last = map[int64]int{}, second, second
	}
	t.first, t.last = min(t.first, second), max(t.last, second)
	for (t.startOf(t.last)-t.startOf(t.first))/t.width() >= mostStretches {
		narrow := t.counts
		t.widened, t.counts = t.widened+1, map[int64]int{}
		for start, count := range narrow {
			t.counts[t.startOf(start)] += count
		}
	}
	t.counts[t.startOf(second)] += requests
}

// show gives every stretch from the first to the last, the empty ones too.
func (t *timeline) show() (stretches []api.Stretch) {
	for start := t.startOf(t.first); t.counts != nil && start <= t.last; start += t.width() {
		stretches = append(stretches, api.Stretch{From: time.Unix(start, 0).UTC(), Until: time.Unix(start+t.width(), 0).UTC(), Requests: t.counts[start]})
	}
	return stretches
}

// JoinTimelines gives one timeline from two sights of the same requests. Where both saw a stretch, the one that saw more counts.
func JoinTimelines(a, b []api.Stretch) []api.Stretch {
	var sights [2]timeline
	for i, own := range [][]api.Stretch{a, b} {
		for _, s := range slices.Concat(a, b) { // so that both come to the same width
			sights[i].add(s.From, 0)
			sights[i].add(s.Until.Add(-time.Second), 0)
		}
		for _, s := range own {
			sights[i].add(s.From, s.Requests)
		}
	}
	for start, count := range sights[1].counts {
		sights[0].counts[start] = max(sights[0].counts[start], count)
	}
	return sights[0].show()
}
