package pgproxy

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"example.org/commons/internal/ops/gateway"
)

// session joins one client to one backend, for as long as the gate allows.
type session struct {
	proxy      *Proxy
	client     *client
	passage    *gateway.Passage
	backend    *gateway.Backend
	key        cancelKey
	cancelling sync.Mutex

	ctx        context.Context
	end        context.CancelCauseFunc
	on, back   *stream
	statements *tracker
}

func (p *Proxy) newSession(c *client, passage *gateway.Passage, backend *gateway.Backend) *session {
	s := &session{proxy: p, client: c, passage: passage, backend: backend, key: newCancelKey(backend.PID), statements: newTracker(passage.StatementRan)}
	s.ctx, s.end = context.WithCancelCause(passage.Context())
	s.on, s.back = newStream(c, untilEnded{s.ctx, backend.Conn}), newStream(backend.Conn, c)
	return s
}

// untilEnded writes nothing more once a session has ended, whatever is in the buffers.
type untilEnded struct {
	ctx context.Context
	to  io.Writer
}

func (u untilEnded) Write(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.to.Write(p)
}

func (s *session) run() {
	s.proxy.sessions.Store(s.key, s)
	defer s.proxy.sessions.Delete(s.key)
	var work sync.WaitGroup
	for _, relay := range []func() error{s.sendOn, s.sendBack} {
		work.Go(func() {
			defer s.end(nil)
			defer s.proxy.survive()
			s.end(relay())
		})
	}
	<-s.ctx.Done()
	s.statements.stopWaiting()
	now := time.Now()
	_ = s.backend.Conn.SetDeadline(now)
	_ = s.client.SetReadDeadline(now)
	_ = s.client.SetWriteDeadline(now.Add(grace))
	work.Wait()

	// A statement whose client has gone is ended too. Left to run, it would be out of a stop's reach.
	unfinished, running := s.statements.finish()
	for _, sql := range unfinished {
		s.passage.StatementCut(sql)
	}
	work.Go(func() { s.backend.End(running) })
	if !s.back.midMessage && s.back.to.Flush() == nil {
		s.proxy.refuse(s.client, context.Cause(s.ctx))
	}
	_ = s.client.raw.Close()
	work.Wait()
}

// errDone ends a session of which the client needs no word.
var errDone = errors.New("the session is over")

// sendOn passes the client's messages to the database.
func (s *session) sendOn() error {
	for {
		m, err := s.on.next()
		if err != nil {
			return err
		}
		step, err := readStep(m)
		if err != nil {
			return err
		}
		if err := s.statements.awaitTurn(step.kind, s.nudge); err != nil {
			return err
		}
		if step.runs() {
			if err := s.passage.MayRun(s.statements.sqlOf(step)); err != nil {
				return err
			}
		}
		s.statements.sent(step)
		if err := s.on.pass(m); err != nil {
			return err
		}
		if m.kind == terminate {
			_ = s.on.to.Flush() // the backend is ended either way
			return errDone
		}
	}
}

// nudge has the database send the answers that it is keeping back.
func (s *session) nudge() error {
	if _, err := s.on.to.Write([]byte{flush, 0, 0, 0, 4}); err != nil {
		return err
	}
	return s.on.to.Flush()
}

// sendBack passes the database's messages to the client.
func (s *session) sendBack() error {
	if err := s.welcome(); err != nil {
		return errDone
	}
	for last := byte(0); ; {
		m, err := s.back.next()
		switch {
		case err != nil && last == errorResponse && s.ctx.Err() == nil: // the database has said why
			return errDone
		case err != nil:
			return s.passage.Upstream.Failure("its database", errBrokeOff)
		}
		last = m.kind
		s.statements.answered(m)
		if better := explained(m, s.passage.WhyReadOnly); better != nil {
			err = s.back.replace(m, better)
		} else {
			err = s.back.pass(m)
		}
		if err != nil {
			return errDone
		}
	}
}

var errBrokeOff = errors.New("the database broke off")

func (s *session) welcome() error {
	messages := []pgproto3.BackendMessage{&pgproto3.AuthenticationOk{}}
	for name, value := range s.backend.Settings {
		messages = append(messages, &pgproto3.ParameterStatus{Name: name, Value: value})
	}
	key := &pgproto3.BackendKeyData{ProcessID: s.key.pid, SecretKey: []byte(s.key.secret)}
	return s.client.send(append(messages, key, &pgproto3.ReadyForQuery{TxStatus: 'I'})...)
}
