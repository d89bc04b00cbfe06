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
	// longestSearch ends a search that the limits on a query have let through, as over posts that repeat its words without end.
	longestSearch = 5 * time.Second
	// mostMissed bounds the text that a search reads of posts that the index offers and that do not match.
	mostMissed = 16 << 20
	// missCost is what loading a post counts as, beside its text.
	missCost = 4 << 10
)

// searchPosts finds the posts that the caller can read, newest first.
func searchPosts(index *search.Index) engine.Operation {
	return &engine.Op[api.SearchRequest, api.Hits, search.Query]{
		Route: api.Search, Access: policy.AnyToken, Budget: policy.ForReading, BySpace: true,
		Authorize: query,
		Around: func(ctx context.Context, run engine.Run[api.SearchRequest, api.Hits, search.Query], in api.SearchRequest) (api.Hits, error) {
			var last, needed int64
			_, err := run.Check(ctx, in, func(v *engine.View, _ search.Query) (err error) {
				last, needed, err = mustBeIndexed(v, index)
				return err
			})
			if err != nil {
				return api.Hits{}, err
			}
			waiting, cancel := context.WithTimeout(ctx, IndexPatience)
			defer cancel()
			index.Await(waiting, needed)
			complete := index.Holds(last)
			out, err := run.Do(ctx, in)
			out.Incomplete = !complete || !index.Holds(last) // a rebuild may have begun meanwhile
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

// mustBeIndexed gives the log's last event, and the one that a search waits for. In a
// burst that is only the caller's own last, or any search would keep the indexer from yielding.
func mustBeIndexed(v *engine.View, index *search.Index) (last, needed int64, err error) {
	head, err := v.Tx.Head()
	if err != nil {
		return 0, 0, err
	}
	if !index.InBurst() || index.Holds(head.LastID-shortLag) {
		return head.LastID, head.LastID, nil
	}
	needed, err = v.Tx.LastEventBy(v.Actor.Name())
	return head.LastID, needed, err
}

func query(v *engine.View, in api.SearchRequest) (q search.Query, err error) {
	if q.Phrases, err = search.Parse(in.Q); err != nil {
		return q, err
	}
	if q.Author, err = parseAuthor(v, in.Author); err != nil {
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

func parseAuthor(v *engine.View, author string) (string, error) {
	if byline, imported := strings.CutPrefix(strings.ToLower(strings.TrimSpace(author)), "imported:"); imported {
		return policy.Byline(byline), nil
	}
	return v.PrincipalFilter("author", author)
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
	r := &search.Reach{Boards: boards, Member: v.Actor.Name(), Spaces: v.Actor.Stewarded()}
	for _, resource := range resources {
		if slices.Contains(resource.Owners, v.Actor.Name()) {
			r.Resources = append(r.Resources, resource.Name)
		}
	}
	return r, nil
}

func find(v *engine.View, index *search.Index, q search.Query, page api.Page) (out api.Hits, err error) {
	hits, missed := map[int64]api.Hit{}, 0
	ctx, cancel := context.WithTimeoutCause(v.Context(), longestSearch, tooCostly())
	defer cancel()
	out.Posts, out.Next, err = engine.List[int64, api.Hit]{
		Fetch: func(w store.Window) ([]int64, error) { return index.Find(ctx, q, w) },
		ID:    func(id int64) int64 { return id },
		Keep: func(id int64) (bool, error) {
			if err := ctx.Err(); err != nil {
				return false, err
			}
			post, visible, err := offered(v, id, q)
			if err != nil || !visible {
				return false, err
			}
			texts := search.Texts(post)
			if q.Phrases.Match(texts) {
				hits[id] = api.Hit{Post: post, Snippet: q.Phrases.Snippet(texts)}
				return true, nil
			}
			if missed += missCost + len(post.Body); missed > mostMissed {
				return false, tooCostly()
			}
			return false, nil
		},
		Show: func(id int64) (api.Hit, error) { return hits[id], nil },
	}.Page(page)
	if err != nil && ctx.Err() != nil {
		return out, context.Cause(ctx)
	}
	return out, err
}

func tooCostly() error {
	return api.Invalid("q", "nearly matches more posts than one search may read").
		WithHint("Use rarer words or fewer phrases, or narrow it with board, author, since or until.")
}

// offered takes only an id from the index. Who may read the post, and what it says now, come from the database.
func offered(v *engine.View, id int64, q search.Query) (post api.Post, visible bool, err error) {
	t, err := v.Tx.ThreadOf(id)
	if errors.Is(err, store.ErrNotFound) { // newer than this transaction
		return post, false, nil
	}
	if err != nil {
		return post, false, err
	}
	if readable, err := Readable(v, t.Thread); err != nil || !readable {
		return post, false, err
	}
	if post, err = ShowPost(v, id, t.Thread); err != nil {
		return post, false, err
	}
	withheld := post.Hidden && post.Body == ""
	return post, !withheld && q.Within(post.CreatedAt), nil
}
