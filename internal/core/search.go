package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/search"
	"example.org/commons/internal/storage/store"
)

const (
	// indexPatience is in real time, as the index's work is.
	indexPatience = 2 * time.Second
	// shortLag is a number of events that are indexed in a moment.
	shortLag = 32
)

// Search finds the posts that the caller can read, newest first.
func (c *Core) Search(ctx context.Context, call Call, in api.SearchRequest) (api.Hits, error) {
	event, err := read(ctx, c, call, api.Search.Name, (*view).mustBeIndexed)
	if err != nil {
		return api.Hits{}, err
	}
	waitCtx, cancel := context.WithTimeout(ctx, indexPatience)
	defer cancel()
	complete := c.index.Await(waitCtx, event)
	return read(ctx, c, call, api.Search.Name, func(v *view) (api.Hits, error) {
		out := api.Hits{Posts: []api.Hit{}, Incomplete: !complete}
		q, err := v.query(in)
		if asks := len(q.Phrases) > 0 || strings.TrimSpace(in.Q) == "" && in.Board+in.Author+string(in.Kind)+in.Since+in.Until != ""; err != nil || !asks {
			return out, err
		}
		hits := map[int64]api.Hit{}
		out.Posts, out.Next, err = pageOf(source[int64]{
			fetch: func(w store.Window) ([]int64, error) { return c.index.Find(ctx, q, w) },
			id:    func(id int64) int64 { return id },
			keep: func(id int64) (bool, error) {
				hit, ok, err := v.hit(id, q)
				if ok {
					hits[id] = hit
				}
				return ok, cmp.Or(err, ctx.Err())
			},
		}, in.Page, func(id int64) (api.Hit, error) { return hits[id], nil })
		return out, err
	})
}

// mustBeIndexed gives the event that a search waits for: the caller's own last,
// or the log's last if that costs little, or if the index is far behind.
func (v *view) mustBeIndexed() (int64, error) {
	const farBehind = 20_000
	head, err := v.tx.Head()
	if lag := head.LastID - v.core.index.Position(); err != nil || lag <= shortLag || lag >= farBehind {
		return head.LastID, err
	}
	return v.tx.LastEventBy(v.actor.Name())
}

func (v *view) query(in api.SearchRequest) (q search.Query, err error) {
	q.Phrases = search.Parse(in.Q)
	kind, kindErr := policy.ParseFilter("kind", string(in.Kind))
	byline, imported := strings.CutPrefix(strings.ToLower(strings.TrimSpace(in.Author)), "imported:")
	if q.Kind = api.PostKind(kind); imported {
		q.Author = policy.Byline(byline)
	} else {
		q.Author, err = policy.ParseFilter("author", in.Author)
	}
	var sinceErr, untilErr error
	q.Since, sinceErr = search.ParseTime("since", in.Since, v.now, false)
	q.Until, untilErr = search.ParseTime("until", in.Until, v.now, true)
	if err := cmp.Or(err, kindErr, sinceErr, untilErr); err != nil {
		return q, err
	}
	if strings.TrimSpace(in.Board) != "" {
		b, err := v.board("board", in.Board)
		q.Board = b.Name
		return q, err
	}
	if v.actor.Operator() {
		return q, nil
	}
	boards, boardsErr := v.readableBoards()
	resources, err := v.tx.Resources()
	q.Reach = &search.Reach{Boards: boards, Member: v.actor.Name()}
	for _, r := range resources {
		if slices.Contains(r.Owners, v.actor.Name()) {
			q.Reach.Resources = append(q.Reach.Resources, r.Name)
		}
	}
	return q, cmp.Or(boardsErr, err)
}

// hit takes only an id from the index. Who may read the post, and what it says now, come from the database.
func (v *view) hit(id int64, q search.Query) (hit api.Hit, ok bool, err error) {
	t, err := v.tx.ThreadOf(id)
	if errors.Is(err, store.ErrNotFound) { // newer than this transaction
		return hit, false, nil
	} else if err != nil {
		return hit, false, err
	}
	if ok, err := v.readable(t.Thread); !ok {
		return hit, false, err
	}
	if hit.Post, err = v.post(id, t.Thread); err != nil || hit.Hidden && hit.Body == "" || !q.Within(hit.CreatedAt) {
		return hit, false, err
	}
	texts := search.Texts(hit.Post)
	if !q.Phrases.Match(texts) {
		return hit, false, nil
	}
	hit.Snippet = q.Phrases.Snippet(texts)
	return hit, true, nil
}
