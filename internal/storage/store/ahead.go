package store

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
	crowded   bool
}

var (
	receiptsAhead  = reads(receipts, idempotency)
	threadsAhead   = reads(posts, threads)
	followersAhead = reads(follows)
)

// forget drops what a statement could change.
func (a *ahead) forget(d declaration) {
	if receiptsAhead.touches(d) {
		a.receipts = nil
	}
	if threadsAhead.touches(d) || followersAhead.touches(d) {
		a.threadOf, a.threads = nil, nil
	}
}

// ReadAhead loads in a few statements what the next operations would each ask for.
func (tx *Tx) ReadAhead(needs []Needs) error {
	if err := tx.flushAll(); err != nil {
		return err
	}
	var a ahead
	if err := a.loadReceipts(tx, needs); err != nil {
		return err
	}
	if err := a.loadThreads(tx, needs); err != nil {
		return err
	}
	if err := a.loadFollowers(tx); err != nil {
		return err
	}
	tx.ahead = a
	return nil
}

func (a *ahead) loadReceipts(tx *Tx, needs []Needs) error {
	a.receipts = map[string]*Receipt{}
	var keys [][]byte
	for _, n := range needs {
		if n.Receipt != nil {
			keys = append(keys, n.Receipt)
			a.receipts[string(n.Receipt)] = nil
		}
	}
	found, err := tx.findReceipts(keys)
	if err != nil {
		return err
	}
	for _, r := range found {
		a.receipts[string(r.Key)] = &r
	}
	return nil
}

func (a *ahead) loadThreads(tx *Tx, needs []Needs) error {
	var ids []any
	for _, n := range needs {
		if n.ReplyTo != 0 {
			ids = append(ids, n.ReplyTo)
		}
	}
	type placed struct {
		post    int64
		crowded bool
		Thread
	}
	places, err := allIn(tx, threadsAhead, func(p *placed) []any { return append(threadFields(&p.Thread), &p.post, &p.crowded) },
		"SELECT "+threadColumns+", post, crowded FROM (SELECT id AS post, thread FROM posts) p CROSS JOIN threads WHERE id = thread AND post", ids)
	if err != nil {
		return err
	}
	a.threadOf, a.threads = map[int64]int64{}, map[int64]*threadAhead{}
	for _, p := range places {
		a.threadOf[p.post] = p.ID
		if a.threads[p.ID] == nil {
			a.threads[p.ID] = &threadAhead{Thread: p.Thread, crowded: p.crowded}
		}
	}
	return nil
}

func (a *ahead) loadFollowers(tx *Tx) error {
	var ids []any
	for id, t := range a.threads {
		if !t.crowded {
			ids = append(ids, id)
		}
	}
	type follow struct {
		thread int64
		Follower
	}
	found, err := allIn(tx, followersAhead, func(f *follow) []any { return []any{&f.thread, &f.Name, &f.Muted} },
		"SELECT thread, principal, muted FROM follows WHERE thread", ids)
	if err != nil {
		return err
	}
	for _, f := range found {
		t := a.threads[f.thread]
		t.followers = append(t.followers, f.Follower)
	}
	return nil
}

// allIn loads the rows whose column, with which query ends, has one of the values.
func allIn[T any](tx *Tx, d declaration, fields func(*T) []any, query string, values []any) (rows []T, err error) {
	err = rowsStatement{before: query + " IN (", row: "?", after: ")"}.each(values, func(query string, args []any) error {
		some, err := all(tx, d, fields, query, args...)
		rows = append(rows, some...)
		return err
	})
	return rows, err
}
