package board

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/search"
	"example.org/commons/internal/storage/store"
)

const (
	// IndexPatience is how long a search waits for the index. It is in real time, as the index's work is.
	IndexPatience = 2 * time.Second
	// shortLag is a number of events that are indexed in a moment.
	shortLag = 32
	// farBehind is a number of events that a search should admit to lacking.
	farBehind = 20_000
)

// searchPosts finds the posts that the caller can read, newest first.
func searchPosts(index *search.Index) engine.Operation {
	return &engine.Op[api.SearchRequest, api.Hits, search.Query]{
		Route: api.Search, Access: policy.AnyToken, Budget: policy.ForReading,
		Authorize: query,
		Around: func(ctx context.Context, run engine.Run[api.SearchRequest, api.Hits, search.Query], in api.SearchRequest) (api.Hits, error) {
			var needed int64
			_, err := run.Check(ctx, in, func(v *engine.View, _ search.Query) (err error) {
				needed, err = mustBeIndexed(v, index)
				return err
			})
			if err != nil {
				return api.Hits{}, err
			}
			waiting, cancel := context.WithTimeout(ctx, IndexPatience)
			defer cancel()
			complete := index.Await(waiting, needed)
			out, err := run.Do(ctx, in)
			out.Incomplete = !complete
			return out, err
		},
		Show: func(v *engine.View, in api.SearchRequest, q search.Query) (api.Hits, error) {
			onlyFilters := strings.TrimSpace(in.Q) == "" && in.Board+in.Author+string(in.Kind)+in.Since+in.Until != ""
			if len(q.Phrases) == 0 && !onlyFilters {
				return api.Hits{Posts: []api.Hit{}}, nil
			}
			return find(v, index, q, in.Page)
		},
	}
}

// mustBeIndexed gives the event that a search waits for: the caller's own last,
// or the log's last if that costs little, or if the index is far behind.
func mustBeIndexed(v *engine.View, index *search.Index) (int64, error) {
	head, err := v.Tx.Head()
	if err != nil {
		return 0, err
	}
	if lag := head.LastID - index.Position(); lag <= shortLag || lag >= farBehind {
		return head.LastID, nil
	}
	return v.Tx.LastEventBy(v.Actor.Name())
}

func query(v *engine.View, in api.SearchRequest) (q search.Query, err error) {
	q.Phrases = search.Parse(in.Q)
	if q.Author, err = parseAuthor(in.Author); err != nil {
		return q, err
	}
	kind, err := policy.ParseFilter("kind", string(in.Kind))
	if err != nil {
		return q, err
	}
	q.Kind = api.PostKind(kind)
	if q.Since, err = search.ParseTime("since", in.Since, v.Now, false); err != nil {
		return q, err
	}
	if q.Until, err = search.ParseTime("until", in.Until, v.Now, true); err != nil {
		return q, err
	}
	if strings.TrimSpace(in.Board) != "" {
		b, err := Named(v, "board", in.Board)
		q.Board = b.Name
		return q, err
	}
	if !v.Actor.Operator() {
		q.Reach, err = reach(v)
	}
	return q, err
}

func parseAuthor(author string) (string, error) {
	if byline, imported := strings.CutPrefix(strings.ToLower(strings.TrimSpace(author)), "imported:"); imported {
		return policy.Byline(byline), nil
	}
	return policy.ParseFilter("author", author)
}

// reach narrows a search to where the caller could find anything.
func reach(v *engine.View) (*search.Reach, error) {
	boards, err := readableBoards(v)
	if err != nil {
		return nil, err
	}
	resources, err := v.Tx.Resources()
	if err != nil {
		return nil, err
	}
	r := &search.Reach{Boards: boards, Member: v.Actor.Name()}
	for _, resource := range resources {
		if slices.Contains(resource.Owners, v.Actor.Name()) {
			r.Resources = append(r.Resources, resource.Name)
		}
	}
	return r, nil
}

func find(v *engine.View, index *search.Index, q search.Query, page api.Page) (out api.Hits, err error) {
	hits := map[int64]api.Hit{}
	out.Posts, out.Next, err = engine.List[int64, api.Hit]{
		Fetch: func(w store.Window) ([]int64, error) { return index.Find(v.Context(), q, w) },
		ID:    func(id int64) int64 { return id },
		Keep: func(id int64) (bool, error) {
			if err := v.Context().Err(); err != nil {
				return false, err
			}
			hit, found, err := confirm(v, id, q)
			if found {
				hits[id] = hit
			}
			return found, err
		},
		Show: func(id int64) (api.Hit, error) { return hits[id], nil },
	}.Page(page)
	return out, err
}

// confirm takes only an id from the index. Who may read the post, and what it says now, come from the database.
func confirm(v *engine.View, id int64, q search.Query) (hit api.Hit, found bool, err error) {
	t, err := v.Tx.ThreadOf(id)
	if errors.Is(err, store.ErrNotFound) { // newer than this transaction
		return hit, false, nil
	}
	if err != nil {
		return hit, false, err
	}
	if readable, err := Readable(v, t.Thread); err != nil || !readable {
		return hit, false, err
	}
	if hit.Post, err = ShowPost(v, id, t.Thread); err != nil {
		return hit, false, err
	}
	texts := search.Texts(hit.Post)
	if hit.Hidden && hit.Body == "" || !q.Within(hit.CreatedAt) || !q.Phrases.Match(texts) {
		return hit, false, nil
	}
	hit.Snippet = q.Phrases.Snippet(texts)
	return hit, true, nil
}
