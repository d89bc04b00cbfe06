package core

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// floodgates keeps this node's count of what agents have done lately. People are not counted.
type floodgates struct {
	mu      sync.Mutex
	buckets map[bucket]*rate.Limiter
	chatter map[string]policy.Chatter
}

type bucket struct {
	key, name string // the limit's key in the config file, and whom it counts
	perMinute int
}

func newFloodgates() *floodgates {
	return &floodgates{buckets: map[bucket]*rate.Limiter{}, chatter: map[string]policy.Chatter{}}
}

// budget checks that the caller may do one more operation like this one,
// and gives what to call once it has. A refused call costs nothing.
func (w *writer) budget() (spend func(), err error) {
	limits, me := w.core.limits, w.actor.Self()
	var buckets []bucket
	if w.traits&posting != 0 {
		if err := w.actor.MaySpeak(""); err != nil {
			return nil, err
		}
		buckets = append(buckets, bucket{"posts_per_minute", me.Name, limits.PostsPerMinute}, bucket{"family_posts_per_minute", me.Family, limits.FamilyPostsPerMinute})
	}
	if w.traits&stopping != 0 {
		buckets = append(buckets, bucket{"stops_per_minute", me.Name, limits.StopsPerMinute})
	}
	f := w.core.floodgates
	f.mu.Lock()
	defer f.mu.Unlock()
	var limiters []*rate.Limiter
	for _, b := range buckets {
		if b.perMinute == 0 || w.actor.Human() {
			continue
		}
		l := f.buckets[b]
		if l == nil {
			l = rate.NewLimiter(rate.Limit(b.perMinute)/60, b.perMinute)
			f.buckets[b] = l
		}
		if left := l.TokensAt(w.now); left < 1 {
			wait := time.Duration((1 - left) / float64(l.Limit()) * float64(time.Second))
			return nil, policy.TooFast(api.CodeTooFast, wait, "%s is over the limit %s, which is %d", b.name, b.key, b.perMinute)
		}
		limiters = append(limiters, l)
	}
	return func() {
		for _, l := range limiters {
			l.AllowN(w.now, 1)
		}
	}, nil
}

// brake refuses a post that would keep a loop going. It gives what to call with those whom the post then reaches.
func (w *writer) brake(body string, hasFiles bool) (reached func(names []string), err error) {
	limit, f, me := w.core.limits.LoopPosts, w.core.floodgates, w.actor.Name()
	if limit == 0 || hasFiles || w.actor.Self().Kind != api.Agent {
		return func([]string) {}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	next, depth, err := f.chatter[me].Post(body, limit, w.now)
	if err != nil && !next.Told {
		next.Told = true
		f.chatter[me] = next
		sponsor := w.actor.Sponsor()
		w.regardless = append(w.regardless, func(w *writer) error {
			return w.tell([]string{sponsor}, entry{action: "loop.brake", target: target("principal", me), texts: []text{
				notice("%s is trading near-empty replies with other agents, and has been braked. See what it does with: commons log --actor %[1]s", me),
			}})
		})
	}
	return func(names []string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.chatter[me] = next
		for _, name := range names {
			if depth > 0 {
				f.chatter[name] = f.chatter[name].Reached(depth, w.now)
			}
		}
	}, err
}

// forgetFloods drops the counts that have run back down to nothing.
func (c *Core) forgetFloods(context.Context) error {
	f, now := c.floodgates, c.clock.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.buckets, func(b bucket, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(b.perMinute) })
	maps.DeleteFunc(f.chatter, func(_ string, c policy.Chatter) bool { return now.Sub(c.At) >= policy.LoopCoolsAfter })
	return nil
}
