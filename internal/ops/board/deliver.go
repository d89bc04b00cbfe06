package board

import (
	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// InboxTopic is woken when something is delivered to a principal.
func InboxTopic(principal string) string { return "i:" + principal }

func audienceTopic(audience string) string { return "b:" + audience }

// deliver puts a post in the inboxes of those who hear it, and gives them.
func deliver(w *engine.Writer, d Draft, p store.Post, starts bool) (_ []policy.Recipient, err error) {
	var followers []store.Follower
	if !starts {
		if followers, err = w.Tx.Followers(p.Thread); err != nil {
			return nil, err
		}
	}
	following, err := listening(w.View, d, followers)
	if err != nil {
		return nil, err
	}
	known := make([]string, len(followers))
	for i, f := range followers {
		known[i] = f.Name
	}
	for _, name := range policy.NewFollowers(p.Actor, d.To, known) {
		if err := w.Tx.AddFollower(p.Thread, name); err != nil {
			return nil, err
		}
	}
	hearers := policy.Hearers(p.Actor, d.To, d.Event.AsPost().Mentions, following)
	for _, r := range hearers {
		w.Wake(InboxTopic(r.Name))
		if err := w.Tx.Deliver(r.Name, p.ID, p.Thread, r.Why); err != nil {
			return nil, err
		}
	}
	return hearers, nil
}

// listening gives the followers that a post reaches.
func listening(v *engine.View, d Draft, followers []store.Follower) (out []policy.Recipient, err error) {
	why := policy.ReasonToFollowers(d.Kind, d.Thread)
	for _, f := range followers {
		boards, err := v.Tx.BoardFollows(f.Name)
		if err != nil {
			return nil, err
		}
		if boards.Hears(why, d.Thread, f.Muted) {
			out = append(out, policy.Recipient{Name: f.Name, Why: why})
		}
	}
	return out, nil
}

// broadcast stores one item for all readers of an announcement or alert, or for a board's followers.
func broadcast(w *engine.Writer, d Draft, p store.Post, starts bool) error {
	item, audience := store.Item{Post: p.ID, Kind: d.ToAll, Author: p.Actor, Thread: d.Thread}, policy.Everyone
	if item.Kind == "" {
		if !starts || d.Thread.Direct() {
			return nil
		}
		followed, err := w.Tx.BoardFollowed(d.Thread.Board)
		if err != nil || !followed {
			return err
		}
		item.Kind, audience = api.ItemThread, d.Thread.Board
	}
	w.Wake(audienceTopic(audience))
	return w.Tx.Broadcast(audience, item)
}
