package core

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// errDryRun undoes a dry run, which thereby meets every check that the real one would.
var errDryRun = api.Errorf(api.CodeConflict, "dry run")

// Apply makes or changes boards and resources, all or none. A repeat finds no difference, so it needs no receipt.
func (c *Core) Apply(ctx context.Context, call Call, in api.ApplyRequest) (api.Applied, error) {
	out := api.Applied{Differences: []api.Difference{}}
	_, err := write(ctx, c, Call{Token: call.Token}, api.Apply, in, ordinary, func(w *writer) (api.Applied, error) {
		_, err := w.once(func() (int64, error) { return 0, w.apply(in, &out) })
		if err == nil && in.DryRun {
			err = errDryRun
		}
		return out, err
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return api.Applied{}, err
	}
	return out, nil
}

func (w *writer) apply(in api.ApplyRequest, out *api.Applied) error {
	seen := map[string]bool{}
	step := func(kind string, i int, name string, do func(name string) (before, after declared, err error)) error {
		name, err := policy.ParseNewName("name", name)
		var before, after declared
		if err == nil && seen[kind+name] {
			err = api.Invalid("name", "is declared twice")
		}
		if seen[kind+name] = true; err == nil {
			before, after, err = do(name)
		}
		if e, ok := errors.AsType[*api.Error](err); ok {
			e.Field = fmt.Sprintf("%ss[%d].%s", kind, i, cmp.Or(e.Field, "name"))
		}
		fields, diffErr := difference(before, after)
		if len(fields) > 0 {
			out.Differences = append(out.Differences, api.Difference{Kind: kind, Name: name, Created: before.Name == "", Fields: fields})
		}
		return cmp.Or(err, diffErr)
	}
	// Boards come before the resources that need them, and are archived once those have left.
	boards := func(archived bool) (err error) {
		for i, b := range in.Boards {
			if err == nil && archived == (b.Archived != nil && *b.Archived) {
				err = step("board", i, b.Name, func(name string) (declared, declared, error) { return w.applyBoard(name, b) })
			}
		}
		return err
	}
	if err := boards(false); err != nil {
		return err
	}
	for i, r := range in.Resources {
		if err := step("resource", i, r.Name, func(name string) (declared, declared, error) { return w.applyResource(name, r) }); err != nil {
			return err
		}
	}
	return boards(true)
}

// declared is what a file can say of a board or a resource.
type declared struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Archived    bool   `json:"archived,omitempty"`
	*api.Policy
}

func difference(before, after declared) ([]api.FieldChange, error) {
	var fields [2]map[string]json.RawMessage
	for i, d := range []declared{before, after} {
		data, err := json.Marshal(d)
		if err = cmp.Or(err, json.Unmarshal(data, &fields[i])); err != nil {
			return nil, err
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(fields[0])), maps.Keys(fields[1]))
	slices.Sort(names)
	var out []api.FieldChange
	for _, name := range slices.Compact(names) {
		if from, to := fields[0][name], fields[1][name]; !bytes.Equal(from, to) {
			out = append(out, api.FieldChange{Field: name, From: from, To: to})
		}
	}
	return out, nil
}

func (w *writer) applyBoard(name string, in api.UpdateBoardRequest) (before, after declared, err error) {
	w.target = target("board", name)
	b, err := w.tx.Board(name)
	if errors.Is(err, store.ErrNotFound) {
		b, err = policy.Board{Name: name}, nil
	} else {
		before = declared{Name: name, Description: b.Description, Archived: b.Archived}
	}
	if err := cmp.Or(w.actor.Need(policy.Moderate, name), err); err != nil {
		return before, before, err
	}
	after = declared{Name: name, Description: b.Description, Archived: b.Archived}
	policy.Set(&after.Description, in.Description)
	policy.Set(&after.Archived, in.Archived)
	if after != before {
		_, err = w.reviseBoard(b, in)
	}
	return before, after, err
}

func (w *writer) applyResource(name string, in api.ResourceRequest) (before, after declared, err error) {
	declare := func(r policy.Resource) declared { return declared{r.Name, r.Description, r.Archived, &r.Policy} }
	w.target = target("resource", name)
	if err := w.actor.Need(policy.Own, name); err != nil {
		return before, after, err
	}
	r, err := w.tx.Resource(name)
	if errors.Is(err, store.ErrNotFound) {
		r, err = policy.Resource{Name: name, Policy: policy.DefaultPolicy(w.actor.Name())}, nil
	} else if err == nil {
		before, err = declare(r), r.MayManage(w.actor)
	}
	next, reviseErr := r.Revised(in)
	after = declare(next)
	fields, diffErr := difference(before, after)
	if err = cmp.Or(err, reviseErr, diffErr); err == nil && len(fields) > 0 {
		_, err = w.reviseResource(r, in)
	}
	return before, after, err
}
