package core

import (
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

type recipient struct {
	name string
	why  api.ItemKind
}

func recipients(why api.ItemKind, names ...string) []recipient {
	out := make([]recipient, len(names))
	for i, name := range names {
		out[i] = recipient{name, why}
	}
	return out
}

// deliver gives each reader one item, for the first reason that applies. The
// author and those addressed follow the thread from here on, unless they have muted it.
func (w *writer) deliver(d draft, p store.Post, starts bool) (names []string, err error) {
	var followers []store.Follower
	if !starts {
		if followers, err = w.tx.Followers(p.Thread); err != nil {
			return nil, err
		}
	}
	known := map[string]bool{policy.SystemName: true}
	for _, f := range followers {
		known[f.Name] = true
	}
	for _, r := range append(recipients("", p.Actor), d.to...) {
		if !known[r.name] {
			known[r.name] = true
			if err := w.tx.AddFollower(p.Thread, r.name); err != nil {
				return nil, err
			}
		}
	}
	listening, err := w.listening(d, followers)
	if err != nil {
		return nil, err
	}
	reached := map[string]bool{p.Actor: true}
	for _, r := range slices.Concat(d.to, recipients(api.ItemMention, d.details.Mentions...), listening) {
		if !reached[r.name] {
			reached[r.name], names = true, append(names, r.name)
			w.wake(topicInbox(r.name))
			if err := w.tx.Deliver(r.name, p.ID, p.Thread, r.why); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

// listening gives the followers that a post reaches.
func (v *view) listening(d draft, followers []store.Follower) (out []recipient, err error) {
	why := policy.ReasonToFollowers(d.kind, d.thread)
	for _, f := range followers {
		boards, err := v.tx.BoardFollows(f.Name)
		if err != nil {
			return nil, err
		}
		if boards.Hears(why, d.thread, f.Muted) {
			out = append(out, recipient{f.Name, why})
		}
	}
	return out, nil
}

// broadcast stores one item for all readers of an announcement or alert, or for a board's followers.
func (w *writer) broadcast(d draft, p store.Post, starts bool) error {
	item, audience := store.Item{Post: p.ID, Kind: d.toAll, Author: p.Actor, Thread: d.thread}, store.Everyone
	if item.Kind == "" {
		if !starts || d.thread.Direct() {
			return nil
		}
		if followed, err := w.tx.BoardFollowed(d.thread.Board); !followed {
			return err
		}
		item.Kind, audience = api.ItemThread, d.thread.Board
	}
	w.wake(topicAudience(audience))
	return w.tx.Broadcast(audience, item)
}
