package cli

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
)

func logCommand(local Local) *cobra.Command {
	cmd := noun("log", "List, sum up and verify the record of every change", logList(), digestCommand(), countsCommand(), activityCommand())
	section(cmd, "Check it", verifyCommand(local), checkLogCommand(), checkpointCommand(), keyCommand(), inclusionCommand(), consistencyCommand())
	return cmd
}

func logList() *cobra.Command {
	var in api.LogRequest
	cmd := command("list", "List the latest events, in the order in which they happened",
		"commons log --actor builder", "commons log list --action proposal --follow")
	cmd.Flags().StringVar(&in.Actor, "actor", "", "only the acts of the principal of this `NAME`")
	cmd.Flags().StringVar(&in.Action, "action", "", "only this `ACTION`, such as proposal.veto, or all of a kind, such as proposal")
	cmd.Flags().StringVar(&in.Target, "target", "", "only what was done to this `TARGET`, such as resource:staging-db")
	cmd.Flags().StringVar(&in.About, "about", "", "all that concerns the principal or resource of this `NAME`")
	oldest := cmd.Flags().Bool("oldest", false, "start at the first event, not the latest")
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing events as they come; with --json, one a line")
	list := paged(cmd, api.ListEvents, &in, &in.Page, func(l *api.EventList) (*[]api.Event, *api.Next) { return &l.Events, &l.Next })
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		if *follow && (*oldest || in.Cursor != "") {
			return followLog(cmd, c, in)
		}
		in.Newest = !*oldest
		if !*follow {
			return list.print(cmd, c, showEvents)
		}
		latest, err := list.fetch(cmd, c)
		if err != nil {
			return err
		}
		in.Newest, in.Cursor = false, ""
		for _, event := range slices.Backward(latest.Events) {
			if err := display(cmd, event, showEvent); err != nil {
				return err
			}
			in.Cursor = id(event.ID)
		}
		return followLog(cmd, c, in)
	})
}

func followLog(cmd *cobra.Command, c *client.Client, in api.LogRequest) error {
	in.Limit = largestPage
	ctx, stop := untilSignal(cmd)
	defer stop()
	err := await.Events(ctx, c, in, func(e api.Event) error { return display(cmd, e, showEvent) })
	if errors.Is(err, context.Canceled) {
		return nil // Ctrl-C is how following ends
	}
	return err
}

func showEvents(s *screen, l api.EventList) {
	slices.SortFunc(l.Events, func(a, b api.Event) int { return cmp.Compare(a.ID, b.ID) })
	for _, event := range l.Events {
		showEvent(s, event)
	}
	if len(l.Events) == 0 {
		s.notef("No events.")
	}
}

func showEvent(s *screen, e api.Event) {
	details := string(e.Details)
	s.linef("%-6d %s  %s  %s%s%s", e.ID, when(e.Time), e.Actor, e.Action, onlyIf(e.Target != "", "  "+e.Target), onlyIf(len(details) > len("{}"), "  "+details))
	for _, text := range e.Texts {
		s.quote(text.Name + ": " + brief(text.Body) + onlyIf(text.Hash != nil, "(erased)"))
	}
}

func checkpointCommand() *cobra.Command {
	cmd := command("checkpoint", "Print the signed checkpoint, to keep and verify against later", "commons log checkpoint > saved.checkpoint")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		signed, err := client.Call(cmd.Context(), c, api.GetCheckpoint, api.None{})
		if err != nil {
			return err
		}
		return Print(cmd, struct {
			Checkpoint api.Checkpoint `json:"checkpoint"`
		}{signed}, string(signed))
	})
}

func keyCommand() *cobra.Command {
	cmd := command("key", "Print the public key that checks checkpoints", "commons log key")
	return calls(cmd, api.GetLogKey, &api.None{}, func(s *screen, k api.LogKey) { s.linef("%s", k.Key) })
}

func inclusionCommand() *cobra.Command {
	var in api.InclusionRequest
	cmd := command("inclusion ID", "Print the proof that an event is in the log", "commons log inclusion 412")
	cmd.Flags().Int64Var(&in.Size, "size", 0, "the tree's size (default the present one)")
	return calls(cmd, api.ProveInclusion, &in, func(s *screen, p api.InclusionProof) {
		s.linef("Leaf %d of %d has the hash %s and the path:", p.Index, p.Size, base64.StdEncoding.EncodeToString(p.LeafHash))
		showHashes(s, p.Hashes)
	}, idArg(&in.ID))
}

func consistencyCommand() *cobra.Command {
	var in api.ConsistencyRequest
	cmd := command("consistency", "Print the proof that the log extends an earlier one", "commons log consistency --from 100")
	cmd.Flags().Int64Var(&in.From, "from", 0, "the earlier tree's size")
	cmd.Flags().Int64Var(&in.Size, "size", 0, "the later tree's size (default the present one)")
	return calls(cmd, api.ProveConsistency, &in, func(s *screen, p api.ConsistencyProof) {
		s.linef("The proof from size %d to size %d:", p.From, p.Size)
		showHashes(s, p.Hashes)
	}, needs("from"))
}

func showHashes(s *screen, hashes [][]byte) {
	for _, hash := range hashes {
		s.linef("%s", base64.StdEncoding.EncodeToString(hash))
	}
}
