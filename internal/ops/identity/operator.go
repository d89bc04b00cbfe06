package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/policy"
)

const firstOperator = "operator"

// Bootstrap makes the first operator and the first boards, unless they exist.
// It calls save with the operator's token before the commit, so that no crash
// leaves an operator whose token nobody has.
func Bootstrap(ctx context.Context, e *engine.Engine, save func(token string) error) (first bool, err error) {
	head, err := e.Head(ctx)
	if err != nil || head.Tree.Size > 0 {
		return false, err
	}
	err = e.Write(ctx, func(w *engine.Writer) error {
		if w.Head().Tree.Size > 0 { // another node came first
			stored, err := w.Tx.Head()
			if err != nil {
				return err
			}
			return e.CheckHead(stored)
		}
		first = true
		if err := addOperator(w, firstOperator); err != nil {
			return err
		}
		token, err := operatorToken(w, firstOperator)
		if err != nil {
			return err
		}
		for _, b := range policy.FirstBoards() {
			if _, err := board.Put(w, policy.Board{}, b); err != nil {
				return err
			}
		}
		return save(token.Token)
	})
	return first, err
}

// Recover issues a token to an operator, for someone who has the data and has
// lost theirs. With no name it is the first operator, or a new one if none is left.
func Recover(ctx context.Context, e *engine.Engine, name string) (token api.Token, err error) {
	if name, err = policy.ParseFilter("name", name); err != nil {
		return token, err
	}
	err = e.Write(ctx, func(w *engine.Writer) error {
		if w.Head().Tree.Size == 0 {
			return errors.New("there is nothing to recover: this data has never been served")
		}
		operator, err := operatorToRecover(w, name)
		if err != nil {
			return err
		}
		if _, err := w.Log(engine.Entry{Event: &event.OperatorRecovered{}, Target: event.OnPrincipal.Named(operator)}); err != nil {
			return err
		}
		token, err = operatorToken(w, operator)
		return err
	})
	return token, err
}

func operatorToRecover(w *engine.Writer, name string) (string, error) {
	operators, err := w.OperatorNames()
	switch {
	case err != nil:
		return "", err
	case slices.Contains(operators, name):
		return name, nil
	case name != "":
		return "", fmt.Errorf("%s is not an active operator", name)
	case len(operators) > 0:
		return operators[0], nil
	}
	name = fmt.Sprintf("%s-%d", firstOperator, w.NextID())
	return name, addOperator(w, name)
}

func addOperator(w *engine.Writer, name string) error {
	return addPrincipal(w, policy.Person(name, policy.Scopes{policy.AdminScope}, w.Now), api.Labels{})
}

func operatorToken(w *engine.Writer, name string) (api.Token, error) {
	var token issued
	_, err := token.issue(w, name, func(operator policy.Lineage) (policy.Token, error) {
		return policy.NewToken(operator.At(w.Now), operator, nil, 0)
	})
	return token.showToken(), err
}
