package store

import (
	"cmp"
	"database/sql"
	"errors"
)

// step is one operation within the writing transaction.
type step struct {
	running bool
	saved   bool  // its savepoint is set
	wrote   bool  // to the database or to a bulk
	flushed bool  // some bulk, perhaps with the rows of earlier steps
	err     error // of a statement, after which no other runs
}

// Step runs f, and undoes what it wrote if it fails. If the second error is
// not nil, the whole transaction is lost.
func (tx *Tx) Step(f func() error) (stepErr, txErr error) {
	earlier := tx.pending // rows are only ever appended
	tx.step = step{running: true}
	stepErr = f()
	s := tx.step
	stepErr, tx.step = cmp.Or(stepErr, s.err), step{}
	if stepErr != nil {
		if tx.pending = earlier; s.wrote {
			tx.ahead = ahead{}
		}
	}
	if !s.saved {
		return stepErr, s.err
	}
	if stepErr != nil {
		if err := tx.exec("ROLLBACK TO step"); err != nil {
			return stepErr, errors.Join(stepErr, err)
		}
	}
	txErr = tx.exec("RELEASE step")
	if txErr == nil && stepErr != nil && s.flushed {
		txErr = tx.flushAll() // or each failing step would send the same rows
	}
	return stepErr, txErr
}

// guarded prepares a statement, behind the step's savepoint if it needs one.
// On PostgreSQL a read does too, as any failure there ends the transaction.
func (tx *Tx) guarded(query string, writes bool) (*sql.Stmt, error) {
	if err := cmp.Or(tx.step.err, tx.begin()); err != nil {
		return nil, err
	}
	if tx.step.running && !tx.step.saved && (writes || tx.db.shared) {
		if err := tx.control("SAVEPOINT step"); err != nil {
			return nil, err
		}
		tx.step.saved = true
	}
	return tx.prepare(query)
}

// Wrote reports whether the step that is running has changed anything.
func (tx *Tx) Wrote() bool { return tx.step.wrote }
