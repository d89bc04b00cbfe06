package moderation

import (
	"cmp"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// listFilters is for operators only: an agent that knew the filters could word its way around.
var listFilters = &engine.Op[api.None, api.FilterList, api.None]{
	Route: api.ListFilters, Access: policy.OperatorOnly, Budget: policy.ForReading,
	Show: showFilters[api.None],
}

var createFilter = &engine.Op[api.FilterRequest, api.FilterList, api.None]{
	Route: api.CreateFilter, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.FilterRequest, _ api.None) (int64, error) {
		if _, err := policy.CompileFilter(in.Pattern); err != nil {
			return 0, err
		}
		if err := policy.Required("reason", in.Reason); err != nil {
			return 0, err
		}
		effect := cmp.Or(in.Effect, api.FilterRefuse)
		id, err := w.Log(engine.Entry{
			Event: &event.FilterCreated{Effect: effect}, Target: event.OnFilter.ID(w.NextID()),
			Texts: event.Texts{event.Said(event.TextPattern, "pattern", in.Pattern), event.Reason(in.Reason)},
		})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.AddFilter(id, effect)
	},
	Show: showFilters[api.FilterRequest],
}

var deleteFilter = &engine.Op[api.ByID, api.FilterList, api.None]{
	Route: api.DeleteFilter, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.ByID, _ api.None) (int64, error) {
		if _, err := filterByID(w.View, in.ID); err != nil {
			return 0, err
		}
		id, err := w.Log(engine.Entry{Event: &event.FilterDeleted{}, Target: event.OnFilter.ID(in.ID)})
		if err != nil {
			return 0, err
		}
		return id, w.Tx.DropFilter(in.ID)
	},
	Show: showFilters[api.ByID],
}

func filterByID(v *engine.View, id int64) (policy.Filter, error) {
	filters, err := v.Tx.Filters()
	if err != nil {
		return policy.Filter{}, err
	}
	i := slices.IndexFunc(filters, func(f policy.Filter) bool { return f.ID == id })
	if i < 0 {
		return policy.Filter{}, policy.NotFound("filter", id)
	}
	return filters[i], nil
}

func showFilters[In any](v *engine.View, _ In, _ api.None) (api.FilterList, error) {
	out := api.FilterList{Filters: []api.Filter{}}
	filters, err := v.Tx.Filters()
	if err != nil {
		return out, err
	}
	runs, err := v.Tx.FilterRuns()
	for _, f := range filters {
		if i := slices.IndexFunc(runs, func(r store.FilterRun) bool { return r.Filter == f.ID }); i >= 0 {
			f.Run = &runs[i].FilterRun
		}
		out.Filters = append(out.Filters, f.Filter)
	}
	return out, err
}
