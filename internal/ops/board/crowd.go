package board

import (
	"slices"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func followerNames(followers []store.Follower) []string {
	names := make([]string, len(followers))
	for i, f := range followers {
		names[i] = f.Name
	}
	return names
}

// crowdIfFull has a thread's posts after since stored once, if it has many followers.
func crowdIfFull(w *engine.Writer, thread int64, followers []string, since int64) error {
	if len(followers) <= policy.MostFollowers {
		return nil
	}
	for _, name := range followers {
		w.Wake(InboxTopic(name)) // to wait on the crowd's topic too
	}
	return w.Tx.MakeCrowded(thread, followers, since)
}

func deliverToCrowd(w *engine.Writer, d Draft, p store.Post) error {
	if err := joinCrowd(w, p.Thread, policy.NewFollowers(p.Actor, d.To, nil), p.ID); err != nil || d.Aside || d.ToAll != "" {
		return err
	}
	audience := store.CrowdAudience(p.Thread)
	w.Wake(audienceTopic(audience))
	return w.Tx.Broadcast(audience, store.Item{Post: p.ID, Kind: policy.ReasonToFollowers(d.Kind, d.Thread), Author: p.Actor, Thread: d.Thread})
}

func joinCrowd(w *engine.Writer, thread int64, names []string, since int64) error {
	var newcomers []string
	for _, name := range names {
		crowds, err := w.Tx.Crowds(name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(crowds, func(c store.Crowd) bool { return c.Thread == thread }) {
			w.Wake(InboxTopic(name))
			newcomers = append(newcomers, name)
		}
	}
	return w.Tx.JoinCrowd(thread, newcomers, since)
}

// crowdItems gives a window of each crowded thread that the caller follows.
func crowdItems(v *engine.View, newestFirst bool, w store.Window) (all []store.Item, err error) {
	crowds, err := v.Tx.Crowds(v.Actor.Name())
	if err != nil {
		return nil, err
	}
	for _, c := range crowds {
		window := w
		if !newestFirst {
			window.From = max(w.From, c.Since)
		}
		items, err := v.Tx.Broadcasts(store.CrowdAudience(c.Thread), newestFirst, window)
		if err != nil {
			return nil, err
		}
		for _, item := range after(c.Since, items) {
			item.Crowd, item.Muted = true, c.Muted
			all = append(all, item)
		}
	}
	return all, nil
}
