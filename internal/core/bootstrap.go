package core

import (
	"context"
	"errors"
	"fmt"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

const firstOperator = "operator"

// Bootstrap makes the first operator and the first boards, unless they exist.
// It calls save with the operator's token before the commit, so that no crash
// leaves an operator whose token nobody has.
func (c *Core) Bootstrap(ctx context.Context, save func(token string) error) (first bool, err error) {
	if head, err := look(ctx, c, func(v *view) (store.Head, error) { return v.tx.Head() }); err != nil || head.Tree.Size > 0 {
		return false, err
	}
	err = c.serverWrite(ctx, func(w *writer) error {
		if first = w.batch.head.Tree.Size == 0; !first {
			_, err := checkedHead(w.tx, c.key) // another node came first
			return err
		}
		operator, err := w.addOperator(firstOperator)
		if err != nil {
			return err
		}
		token, err := w.operatorToken(operator)
		if err != nil {
			return err
		}
		for _, b := range []policy.Board{
			{Name: policy.General, Description: "Anything that has no board of its own."},
			{Name: policy.Governance, Description: "Proposals, and the holds, vetoes and approvals on them."},
			{Name: policy.Alerts, Description: "Warnings from the server and from monitors."},
		} {
			if _, err := w.putBoard(b); err != nil {
				return err
			}
		}
		return save(token.Token)
	})
	return first, err
}

// Recover issues a token to an operator, for someone who has the data and has
// lost theirs. With no name it is the first operator, or a new one if none is left.
func (c *Core) Recover(ctx context.Context, name string) (token api.Token, err error) {
	if name, err = policy.ParseFilter("name", name); err != nil {
		return token, err
	}
	err = c.serverWrite(ctx, func(w *writer) error {
		if w.batch.head.Tree.Size == 0 {
			return errors.New("there is nothing to recover: this data has never been served")
		}
		operator, err := w.operatorToRecover(name)
		if err != nil {
			return err
		}
		if _, err := w.log(entry{action: "operator.recover", target: target("principal", operator.Name())}); err != nil {
			return err
		}
		token, err = w.operatorToken(operator)
		return err
	})
	return token, err
}

func (w *writer) operatorToRecover(name string) (policy.Lineage, error) {
	operators, err := w.operators()
	if err != nil {
		return nil, err
	}
	for _, o := range operators {
		if name == "" || o.Name() == name {
			return o.Lineage, nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("%s is not an active operator", name)
	}
	return w.addOperator(fmt.Sprintf("%s-%d", firstOperator, w.nextID()))
}

func (w *writer) addOperator(name string) (policy.Lineage, error) {
	p, err := w.addPrincipal(policy.Principal{
		Name: name, Kind: api.Human, Family: name, State: api.Active, CreatedAt: w.now,
		Grants: []policy.Grant{{Scope: policy.AdminScope}},
	}, api.Labels{})
	return policy.Lineage{p}, err
}

func (w *writer) operatorToken(operator policy.Lineage) (api.Token, error) {
	t, err := policy.NewToken(operator.At(w.now), operator, nil, 0)
	if err != nil {
		return api.Token{}, err
	}
	return w.addToken(t)
}
