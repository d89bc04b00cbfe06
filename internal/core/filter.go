package core

import (
	"cmp"
	"context"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

func (v *view) listFilters() (api.FilterList, error) {
	filters, err := v.tx.Filters()
	out := api.FilterList{Filters: []api.Filter{}}
	for _, f := range filters {
		out.Filters = append(out.Filters, f.Filter)
	}
	return out, cmp.Or(v.actor.NeedOperator(), err)
}

// ListFilters lists the filters, for operators only: an agent that knew them could word its way around.
func (c *Core) ListFilters(ctx context.Context, call Call, _ api.None) (api.FilterList, error) {
	return read(ctx, c, call, api.ListFilters.Name, (*view).listFilters)
}

func (w *writer) changeFilters(change func(api.FilterList) (int64, error)) (api.FilterList, error) {
	before, err := w.listFilters()
	if err == nil {
		_, err = w.once(func() (int64, error) { return change(before) })
	}
	if err != nil {
		return api.FilterList{}, err
	}
	return w.listFilters()
}

// CreateFilter adds a filter.
func (c *Core) CreateFilter(ctx context.Context, call Call, in api.FilterRequest) (api.FilterList, error) {
	return write(ctx, c, call, api.CreateFilter, in, ordinary, func(w *writer) (api.FilterList, error) {
		return w.changeFilters(func(api.FilterList) (int64, error) {
			_, err := policy.CompileFilter(in.Pattern)
			if err := cmp.Or(err, required("reason", in.Reason)); err != nil {
				return 0, err
			}
			effect := cmp.Or(in.Effect, api.FilterRefuse)
			id, err := w.log(entry{
				action: "filter.create", target: target("filter", w.nextID()), details: details{Effect: effect},
				texts: []text{{store.TextPattern, "pattern", in.Pattern}, reason(in.Reason)},
			})
			return id, cmp.Or(err, w.tx.AddFilter(id, effect))
		})
	})
}

// DeleteFilter removes a filter.
func (c *Core) DeleteFilter(ctx context.Context, call Call, in api.ByID) (api.FilterList, error) {
	return write(ctx, c, call, api.DeleteFilter, in, ordinary, func(w *writer) (api.FilterList, error) {
		return w.changeFilters(func(before api.FilterList) (int64, error) {
			if !slices.ContainsFunc(before.Filters, func(f api.Filter) bool { return f.ID == in.ID }) {
				return 0, policy.NotFound("filter", in.ID)
			}
			id, err := w.log(entry{action: "filter.delete", target: target("filter", in.ID)})
			return id, cmp.Or(err, w.tx.DropFilter(in.ID))
		})
	})
}
