package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/text/words"
)

func filterCommand() *cobra.Command {
	var in api.FilterRequest
	create := command("create PATTERN", "Refuse or queue agents' posts that match", `commons moderation filter create 'curl .*\| *sh' --effect review -m "Piped installers"`)
	oneOf(api.FilterRefuse, api.FilterReview, api.FilterHide).flag(create, &in.Effect, "effect", "what happens to a match (default refuse)")
	return noun("filter", "Manage the patterns that refuse or queue posts",
		calls(command("list", "List the filters", "commons moderation filter list"), api.ListFilters, &api.None{}, filterTable),
		calls(create, api.CreateFilter, &in, filterTable, nameArg(&in.Pattern), needsReason(create, &in.Reason)),
		filterRun(),
		byID(command("delete ID", "Delete a filter", "commons moderation filter delete 412"), api.DeleteFilter, filterTable))
}

func filterTable(s *screen, l api.FilterList) {
	table(s, "filters", "ID EFFECT PATTERN REASON", l.Filters, func(f api.Filter) []string {
		return []string{id(f.ID), string(f.Effect), f.Pattern, brief(f.Reason)}
	})
	for _, f := range l.Filters {
		if f.Run != nil {
			s.linef("Filter %d: %s", f.ID, words.FilterRun(*f.Run))
		}
	}
}

func filterRun() *cobra.Command {
	var in api.ByID
	cmd := command("run ID", "Run a filter over past posts, and queue those that match", "commons moderation filter run 412")
	cmd.Long = cmd.Short + ".\n\nThe server does this in the background, and goes on if you stop waiting. To end it, delete the filter."
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		list, err := client.Call(cmd.Context(), c, api.RunFilter, in)
		for err == nil {
			i := slices.IndexFunc(list.Filters, func(f api.Filter) bool { return f.ID == in.ID && f.Run != nil })
			if i < 0 {
				return api.Errorf(api.CodeConflict, "filter %d was deleted, which ended its run", in.ID)
			}
			if run := *list.Filters[i].Run; run.Done {
				return Print(cmd, run, words.FilterRun(run))
			}
			if err := await.Sleep(cmd.Context(), 250*time.Millisecond); err != nil {
				return err
			}
			list, err = client.Call(cmd.Context(), c, api.ListFilters, api.None{})
		}
		return err
	}, idArg(&in.ID))
}
