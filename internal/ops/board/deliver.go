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

// deliver puts a post in the inboxes of those who hear it, and gives them. For the followers of a crowded thread it is stored once.
func deliver(w *engine.Writer, d Draft, p store.Post, starts bool) (hearers []policy.Recipient, crowded bool, err error) {
	var followers []store.Follower
	if !starts {
		if followers, crowded, err = w.Tx.Followers(p.Thread); err != nil {
			return nil, false, err
		}
	}
	following, err := listening(w.View, d, followers)
	if err != nil {
		return nil, false, err
	}
	hearers = policy.Hearers(p.Actor, d.To, d.Event.AsPost().Mentions, following)
	for _, r := range hearers {
		w.Wake(InboxTopic(r.Name))
		if err := w.Tx.Deliver(r.Name, p.ID, p.Thread, r.Why); err != nil {
			return nil, false, err
		}
	}
	if crowded {
		return hearers, true, deliverToCrowd(w, d, p)
	}
	return hearers, false, addFollowers(w, d, p, followerNames(followers))
}

func addFollowers(w *engine.Writer, d Draft, p store.Post, known []string) error {
	added := policy.NewFollowers(p.Actor, d.To, known)
	for _, name := range added {
		if err := w.Tx.AddFollower(p.Thread, name); err != nil {
			return err
		}
	}
	return crowdIfFull(w, p.Thread, append(known, added...), p.ID)
}

// listening gives the followers that a post reaches.
func listening(v *engine.View, d Draft, followers []store.Follower) (out []policy.Recipient, err error) {
	if d.Aside {
		return nil, nil
	}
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
