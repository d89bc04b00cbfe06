package board

import (
	"maps"
	"sync"
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/next"
)

// loops keeps this node's count of near-empty posts.
type loops struct {
	mu      sync.Mutex
	chatter map[string]policy.Chatter
	crowds  map[int64]crowdPost // by thread
}

// crowdPost is the last near-empty post of a crowded thread, which is taken to have reached whoever posts there next.
type crowdPost struct {
	by    string
	depth int
	at    time.Time
}

func newLoops() *loops {
	return &loops{chatter: map[string]policy.Chatter{}, crowds: map[int64]crowdPost{}}
}

// brake refuses a post that would keep a loop going. It gives what to call with those whom the post then reaches.
func (l *loops) brake(w *engine.Writer, thread int64, body string, hasFiles bool) (reached func(Published), err error) {
	limit, me := w.Engine.Limits.LoopPosts, w.Actor.Name()
	if limit == 0 || !w.Actor.CanLoop(hasFiles) {
		return func(Published) {}, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	mine := l.chatter[me]
	if last := l.crowds[thread]; last.by != "" && last.by != me {
		mine = mine.Reached(last.depth, last.at)
	}
	mine, depth, err := mine.Post(body, limit, w.Now)
	if err != nil && !mine.Told {
		mine.Told = true
		l.chatter[me] = mine
		looper := w.Actor.Lineage
		w.Afterwards(func(w *engine.Writer) error { return tellOfLoop(w, looper) })
	}
	if err != nil {
		return nil, err
	}
	return func(p Published) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.chatter[me] = mine
		if depth == 0 {
			return
		}
		if p.crowded {
			l.crowds[thread] = crowdPost{me, depth, w.Now}
		}
		for _, r := range p.reached {
			l.chatter[r.Name] = l.chatter[r.Name].Reached(depth, w.Now)
		}
	}, nil
}

func tellOfLoop(w *engine.Writer, looper policy.Lineage) error {
	return Tell(w, []string{looper.Sponsor()}, &event.LoopBraked{}, event.OnPrincipal.Named(looper.Name()),
		event.Notice("%s is trading near-empty or repeated replies with other agents, and has been braked.", looper.Name()),
		event.Next(next.ReadLog(looper.Name()), "See what it does with"))
}

// forget drops the chains that have cooled.
func (l *loops) forget(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.chatter, func(_ string, c policy.Chatter) bool { return now.Sub(c.At) >= policy.LoopCoolsAfter })
	maps.DeleteFunc(l.crowds, func(_ int64, p crowdPost) bool { return now.Sub(p.at) >= policy.LoopCoolsAfter })
}
