package search

import (
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

const (
	// format changes with what a document holds, which has the index rebuilt.
	format = "2"

	batchPosts = 2000
	batchBytes = 8 << 20
	pagePosts  = 250
)

// read gives what follows a mark, and whether there is more.
func (x *Index) read(ctx context.Context, from store.Mark) (b store.IndexBatch, more bool, err error) {
	tx := x.db.Snapshot(ctx)
	defer tx.Close()
	head, err := tx.Head()
	if err != nil {
		return b, false, err
	}
	// An index of another log, as after a restore, may hold anything.
	if source := format + " " + head.Origin; from.Source != source || from.Event > head.LastID {
		b.Clear, from = true, store.Mark{Source: source}
	}
	spaces, err := tx.UnwipedSpaces()
	if err != nil {
		return b, false, err
	}
	b.To, b.ThenCompacted = from, slices.ContainsFunc(spaces, func(s policy.Space) bool { return s.State == api.SpaceWiping })
	for size := 0; b.To.Event < head.LastID; {
		if len(b.Documents) >= batchPosts || size >= batchBytes {
			return b, true, nil
		}
		documents, last, err := page(tx, b.To.Event)
		if err != nil {
			return b, false, err
		}
		if b.To.Event = last; len(documents) < pagePosts {
			b.To.Event = head.LastID
		}
		for _, d := range documents {
			b.Documents, size = append(b.Documents, d), size+len(d.Words)
		}
	}
	return b, false, nil
}

// page gives a document for each of the next changes, and the last one's event.
func page(tx *store.Tx, after int64) (documents []store.Document, last int64, err error) {
	changes, err := tx.Changes(0, store.Window{From: after, Limit: pagePosts})
	if err != nil || len(changes) == 0 {
		return nil, after, err
	}
	last = changes[len(changes)-1].ID
	fresh, err := tx.PostsBetween(after+1, last)
	if err != nil {
		return nil, after, err
	}
	withFiles, err := tx.PostsWithFiles(after+1, last)
	if err != nil {
		return nil, after, err
	}
	for _, c := range changes {
		var post store.Post
		if c.ID == c.Post && len(fresh) > 0 && fresh[0].ID == c.Post {
			post, fresh = fresh[0], fresh[1:]
		} else if post, err = tx.Post(c.Post); err != nil {
			return nil, after, err
		}
		var files []string
		if c.ID != c.Post || slices.Contains(withFiles, c.Post) {
			if files, err = tx.FileNames(c.Post); err != nil {
				return nil, after, err
			}
		}
		d := document(post, c.Thread, files)
		d.Again = c.ID != c.Post
		documents = append(documents, d)
	}
	return documents, last, nil
}
