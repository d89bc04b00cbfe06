package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync"
)

// pool lends out connections that keep their prepared statements, which
// database/sql would prepare again for every transaction.
type pool struct {
	db    *sql.DB
	slots chan struct{}

	mu   sync.Mutex
	idle []*session
}

type session struct {
	conn  *sql.Conn
	stmts map[string]*sql.Stmt
}

func newPool(db *sql.DB, size int) *pool {
	return &pool{db: db, slots: make(chan struct{}, size)}
}

// get gives a session, and says whether it has been used before.
func (p *pool) get(ctx context.Context) (s *session, reused bool, err error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		s, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	p.mu.Unlock()
	if s != nil {
		return s, true, nil
	}
	conn, err := p.db.Conn(ctx)
	if err != nil {
		<-p.slots
		return nil, false, err
	}
	return &session{conn: conn, stmts: map[string]*sql.Stmt{}}, false, nil
}

// put takes a session back. One that is broken, or in an unknown state, is closed.
func (p *pool) put(s *session, broken bool) {
	if broken {
		s.close()
	} else {
		p.mu.Lock()
		p.idle = append(p.idle, s)
		p.mu.Unlock()
	}
	<-p.slots
}

func (s *session) close() {
	for _, stmt := range s.stmts {
		_ = stmt.Close()
	}
	// This error is how database/sql is told to close a connection, not keep it.
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
}

func (p *pool) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.idle {
		s.close()
	}
	p.idle = nil
	return p.db.Close()
}
