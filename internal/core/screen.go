package core

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// screened runs keep, which stores words and gives the post that has them,
// unless a filter refuses them. It reports whether it queued the post for a moderator.
func (w *writer) screened(words string, keep func() (int64, error)) (queued bool, err error) {
	filters, err := w.tx.Filters()
	matched := policy.Screen(w.actor, filters, words)
	if err != nil || matched.Effect == api.FilterRefuse {
		return false, cmp.Or(err, policy.Filtered(matched))
	}
	post, err := keep()
	var why string
	switch flags := policy.Flags(words); {
	case err == nil && matched.ID != 0:
		why = fmt.Sprintf("filter %d matched it", matched.ID)
	case err == nil && len(flags) > 0:
		why = "it is flagged for " + strings.ReplaceAll(string(flags[0]), "_", " ")
	default:
		return false, err
	}
	p, err := w.placed(post)
	if err == nil {
		_, err = w.report(p, entry{system: true, texts: []text{reason(why)}})
	}
	if err == nil && matched.Effect == api.FilterHide && policy.Talk(p.Kind) {
		err = w.hideForReview(p, why)
	}
	return true, err
}

func (e entry) words() string {
	return e.text(store.TextTitle) + "\n" + e.text(store.TextBody) + "\n" + e.text(store.TextCommand)
}

func (w *writer) publishScreened(d draft) (p published, err error) {
	queued, err := w.screened(d.words(), func() (_ int64, err error) {
		p, err = w.publish(d)
		return p.ID, err
	})
	p.screened = queued
	return p, err
}

// mayTalk says whether the caller may add its words to a thread now, which has no id if they start it.
func (v *view) mayTalk(t policy.Thread, pace policy.Pace) error {
	var b policy.Board
	var err error
	if !t.Direct() {
		b, err = v.tx.Board(t.Board)
	}
	var inThread, onBoard time.Time
	if err == nil && pace.Slow > 0 {
		inThread, err = v.tx.LastPosted(v.actor.Name(), t.Board, t.ID)
	}
	if err == nil && b.Slow > 0 {
		onBoard, err = v.tx.LastPosted(v.actor.Name(), t.Board, 0)
	}
	return cmp.Or(err, b.Open(), v.actor.MaySpeak(t.Board),
		pace.Admits(v.actor, t.Board, inThread), policy.Pace{Slow: b.Slow}.Admits(v.actor, t.Board, onBoard))
}
