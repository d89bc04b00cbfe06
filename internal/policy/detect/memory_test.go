package detect_test

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/policy/detect/madeup"
)

var fullest = flag.Int("fullest", 0, "how many rounds to spend on filling all that a detector keeps; 3000 fill it several times")

func heapMiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

// bloater makes every part of a request longer than a detector keeps.
type bloater struct {
	*detect.Detector
	now time.Time
}

var padding = strings.Repeat("z", 500)

func (b *bloater) send(client int, host, method, path string, status int) {
	b.now = b.now.Add(time.Millisecond)
	b.Observe(detect.Item{
		At: b.now, Client: fmt.Sprint(client, padding), Host: host + padding, Method: method, Target: path + "?" + padding, Status: status, Bytes: 90,
	})
}

const deep = "/a1/b1/c1/d1/e1/f1/g1/h1/"

func (b *bloater) fillFindings() {
	for n := range 500 * 400 {
		b.send(n, fmt.Sprint("board", n/400), "GET", fmt.Sprint("/who-has-the-answer-here-", n), 404)
	}
}

// fillTheRest stays just short of each kind of finding, which would empty what led to it.
func (b *bloater) fillTheRest(round int) {
	for n := range 96 {
		host := fmt.Sprint("names", round)
		b.send(n, host, "GET", fmt.Sprint(deep, "who-has-the-answer-here-", n), 404)
		b.send(n, host, "GET", fmt.Sprint(deep, "who-has-the-answer-", n), 404)
		b.send(round*96+n, "files", "PUT", fmt.Sprint(deep, round, "-", n), 201)
	}
	for n := range 100 {
		b.send(0, fmt.Sprint("history", round), "GET", fmt.Sprint("/", n, "/a/b/c"), 200)
	}
	for n := range 4 {
		b.send(n, fmt.Sprint("history", round), "PUT", deep+"new", 201)
	}
	for n := range 9 * 4 {
		b.send(n%9, fmt.Sprint("refused", round, "-", n/9), "GET", deep+"x", 403)
	}
}

func TestTheFullestDetectorTakesWhatNewSays(t *testing.T) {
	if *fullest == 0 {
		t.Skip("it takes half a minute: run it with -fullest 3000")
	}
	before, b := heapMiB(), &bloater{detect.New(), madeup.Start}
	b.fillFindings()
	peak := heapMiB() - before
	t.Logf("%d findings take %.0f MiB", len(b.Findings()), peak)
	for round := range *fullest {
		if b.fillTheRest(round); round%50 == 0 {
			peak = max(peak, heapMiB()-before)
		}
	}
	t.Logf("at the peak, %.0f MiB", peak)
	if peak > 300 {
		t.Error("that is more than New says")
	}
}

func TestLongNamesPushOutOlderOnesSooner(t *testing.T) {
	before, b := heapMiB(), &bloater{detect.New(), madeup.Start}
	for n := range 70_000 {
		b.send(0, "files", "PUT", fmt.Sprint("/", n), 201)
	}
	if took := heapMiB() - before; took > 45 {
		t.Errorf("they take %.0f MiB", took)
	}
	runtime.KeepAlive(b)
}
