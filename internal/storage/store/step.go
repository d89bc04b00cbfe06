package store

import (
	"database/sql"
	"errors"
)

// ErrInterrupted is the error of a step that was undone to make way, and may be run again.
var ErrInterrupted = errors.New("the step was interrupted")

// step is one operation within the writing transaction.
type step struct {
	running bool
	saved   bool  // its savepoint is set
	wrote   bool  // to the database or to a bulk
	flushed bool  // some bulk, perhaps with the rows of earlier steps
	err     error // of a statement, after which no other runs

	interrupt   func() bool
	interrupted bool
}

// Step runs f, and undoes what it wrote if it fails. If the second error is
// not nil, the whole transaction is lost. interrupt, unless nil, is asked
// whenever f reads or writes, and can end it with ErrInterrupted.
func (tx *Tx) Step(interrupt func() bool, f func() error) (stepErr, txErr error) {
	earlierRows, earlierKeys := tx.pending, len(tx.unsettled.list) // both are only ever appended to
	tx.step = step{running: true, interrupt: interrupt}
	stepErr = f()
	s := tx.step
	tx.step = step{}
	if stepErr == nil {
		stepErr = s.err
	}
	if s.interrupted {
		stepErr = ErrInterrupted
	}
	if stepErr != nil {
		tx.pending = earlierRows
		tx.unsettled.truncate(earlierKeys)
		if s.wrote {
			tx.ahead = ahead{}
		}
	}
	switch {
	case !s.saved:
		return stepErr, s.err
	case stepErr == nil:
		return nil, tx.release()
	}
	if err := tx.control("ROLLBACK TO step"); err != nil {
		// s.err may be the cause, such as a full disk. stepErr may be a refusal, which is no answer to the other steps.
		return stepErr, errors.Join(s.err, tx.check("ROLLBACK TO step", err))
	}
	if err := tx.release(); err != nil {
		return stepErr, err
	}
	if s.flushed {
		return stepErr, tx.flushAll() // or each failing step would send the same rows
	}
	return stepErr, nil
}

func (s *step) goOn() error {
	if s.interrupted = s.interrupted || s.interrupt != nil && s.interrupt(); s.interrupted {
		return ErrInterrupted
	}
	return nil
}

func (tx *Tx) release() error { return tx.check("RELEASE step", tx.control("RELEASE step")) }

// guarded prepares a statement, behind the step's savepoint if it needs one.
// On PostgreSQL a read does too, as any failure there ends the transaction.
func (tx *Tx) guarded(d declaration, query string) (*sql.Stmt, error) {
	if tx.step.err != nil {
		return nil, tx.step.err
	}
	if err := tx.step.goOn(); err != nil {
		return nil, err
	}
	if err := tx.begin(); err != nil {
		return nil, err
	}
	if tx.step.running && !tx.step.saved && (len(d.writes) > 0 || tx.db.shared) {
		if err := tx.control("SAVEPOINT step"); err != nil {
			return nil, err
		}
		tx.step.saved = true
	}
	return tx.prepare(query)
}

// Wrote reports whether the step that is running has changed anything.
func (tx *Tx) Wrote() bool { return tx.step.wrote }
