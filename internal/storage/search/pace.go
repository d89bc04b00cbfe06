package search

import "time"

const (
	// burstRate, in events a second, is where indexing starts to take cores that posts need.
	burstRate = 1000
	// calm without that rate ends a burst. A shorter pause may be the disk's.
	calm = time.Second
	// longestYield is how old the oldest post outside the index may get before the indexer takes it up, burst or not.
	longestYield = 15 * time.Second
)

// pace says when the indexer leaves the cores to a burst of posts.
type pace struct {
	head     int64
	seen     time.Time // when the log ended at head
	burst    time.Time // when it last grew at burstRate
	complete time.Time // all that was posted before this is indexed
}

// yields notes where the log ends now, and reports whether indexing should wait.
func (p *pace) yields(now time.Time, head int64) bool {
	if elapsed := now.Sub(p.seen); elapsed >= every/2 { // over less, a few posts would look like a burst
		if float64(head-p.head) >= burstRate*elapsed.Seconds() {
			p.burst = now
		}
		p.head, p.seen = head, now
	}
	return p.inBurst(now) && now.Sub(p.complete) < longestYield
}

func (p *pace) inBurst(now time.Time) bool { return now.Sub(p.burst) < calm }

func (p *pace) indexedUpTo(t time.Time) { p.complete = t }
