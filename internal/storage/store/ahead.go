package store

import "cmp"

// Needs is what an operation is likely to look up. It is only a hint.
type Needs struct {
	Receipt []byte // its key
	ReplyTo int64
}

// ahead is what the writer has loaded for many operations at once. The bulks
// keep it current, and any other write to its tables drops it. What is not here
// is asked of the database.
type ahead struct {
	receipts map[string]*Receipt // nil where there is none
	threadOf map[int64]int64     // by post
	threads  map[int64]*threadAhead
}

type threadAhead struct {
	Thread
	followers []Follower
}

func (a *ahead) forget(r reach) {
	if r.bulks[newReceipts] {
		a.receipts = nil
	}
	if r.bulks[newThreads] || r.bulks[newPosts] || r.bulks[newFollows] {
		a.threadOf, a.threads = nil, nil
	}
}

// ReadAhead loads in a few statements what the next operations would each ask for.
func (tx *Tx) ReadAhead(needs []Needs) error {
	a := ahead{map[string]*Receipt{}, map[int64]int64{}, map[int64]*threadAhead{}}
	var keys, posts, threads []any
	for _, n := range needs {
		if n.Receipt != nil {
			keys, a.receipts[string(n.Receipt)] = append(keys, n.Receipt), nil
		}
		if n.ReplyTo != 0 {
			posts = append(posts, n.ReplyTo)
		}
	}
	if err := tx.flushAll(); err != nil {
		return err
	}
	receipts, receiptsErr := allIn(tx, receiptFields, "SELECT "+receiptColumns+" FROM idempotency WHERE key", keys)
	for _, r := range receipts {
		a.receipts[string(r.Key)] = &r
	}
	type placed struct {
		post int64
		Thread
	}
	places, placesErr := allIn(tx, func(p *placed) []any { return append(threadFields(&p.Thread), &p.post) },
		"SELECT "+threadColumns+", post FROM (SELECT id AS post, thread FROM posts) p CROSS JOIN threads WHERE id = thread AND post", posts)
	for _, p := range places {
		if a.threadOf[p.post] = p.ID; a.threads[p.ID] == nil {
			threads, a.threads[p.ID] = append(threads, p.ID), &threadAhead{Thread: p.Thread}
		}
	}
	type follow struct {
		thread int64
		Follower
	}
	follows, err := allIn(tx, func(f *follow) []any { return []any{&f.thread, &f.Name, &f.Muted} }, "SELECT thread, principal, muted FROM follows WHERE thread", threads)
	for _, f := range follows {
		a.threads[f.thread].followers = append(a.threads[f.thread].followers, f.Follower)
	}
	if err = cmp.Or(receiptsErr, placesErr, err); err == nil {
		tx.ahead = a
	}
	return err
}

// allIn loads the rows whose column, with which query ends, has one of the values.
func allIn[T any](tx *Tx, fields func(*T) []any, query string, values []any) (rows []T, err error) {
	err = rowsStatement{before: query + " IN (", row: "?", after: ")"}.each(values, func(query string, args []any) error {
		some, err := all(tx, fields, query, args...)
		rows = append(rows, some...)
		return err
	})
	return rows, err
}
