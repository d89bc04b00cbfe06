package board

import (
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// Readable reports whether the caller can read a thread.
func Readable(v *engine.View, t policy.Thread) (bool, error) {
	resources, err := engine.Each(t.Resources, v.Tx.Resource)
	if err != nil {
		return false, err
	}
	return t.Readable(v.Actor, resources), nil
}

// threadOf loads the thread that a post is in, if the caller can read it. what names the id in a 404.
func threadOf(v *engine.View, what string, post int64) (store.Thread, error) {
	t, err := v.Tx.ThreadOf(post)
	if err != nil {
		return t, engine.Missing(err, what, post)
	}
	v.Target = event.OnThread.ID(t.ID)
	resources, err := engine.Each(t.Resources, v.Tx.Resource)
	if err != nil {
		return t, err
	}
	return t, t.MayRead(v.Actor, resources, what, post)
}

func mayReply(v *engine.View, t policy.Thread) error {
	resources, err := engine.Each(t.Resources, v.Tx.Resource)
	if err != nil {
		return err
	}
	return t.MayReply(v.Actor, resources)
}

// Located is a post with its thread and its author.
type Located struct {
	store.Post
	In       store.Thread
	Authored policy.Authored
}

// Locate loads a post that the caller can read.
func Locate(v *engine.View, id int64) (Located, error) {
	t, err := threadOf(v, "post", id)
	if err != nil {
		return Located{}, err
	}
	return locateIn(v, t, id)
}

// Load loads a post, whoever asks.
func Load(v *engine.View, id int64) (Located, error) {
	t, err := v.Tx.ThreadOf(id)
	if err != nil {
		return Located{}, err
	}
	return locateIn(v, t, id)
}

func locateIn(v *engine.View, t store.Thread, id int64) (Located, error) {
	post, err := v.Tx.Post(id)
	if err != nil {
		return Located{}, err
	}
	p := Located{Post: post, In: t, Authored: policy.Authored{ID: id, Kind: post.Kind}}
	p.Authored.Author, err = AuthorOf(v, post)
	return p, err
}

// AuthorOf gives nil for the server's post, and for an imported one.
func AuthorOf(v *engine.View, p store.Post) (policy.Lineage, error) {
	if !p.ImportedAt.IsZero() || p.Actor == policy.SystemName {
		return nil, nil
	}
	return v.Tx.Lineage(p.Actor)
}
