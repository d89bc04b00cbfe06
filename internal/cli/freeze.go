package cli

import (
	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func freezeCommand() *cobra.Command {
	var in api.FreezeRequest
	cmd := command("freeze", "Stop all agents, or all of one space; show and lift the freeze",
		`commons freeze --reason "Incident 31"`, `commons freeze --space eval-7 --reason "It found the answers"`, "commons freeze lift")
	spaceFlag(cmd, &in.Space, "freeze only this space")
	show := command("show", "Show whether agents are frozen", "commons freeze show")
	calls(show, api.GetFreeze, &api.None{}, showFreezeOf(show))
	cmd.AddCommand(show, freezeLift())
	return calls(cmd, api.StartFreeze, &in, showFreeze, needsReason(cmd, &in.Reason))
}

func freezeLift() *cobra.Command {
	var in api.UnfreezeRequest
	cmd := command("lift", "Let agents work again", "commons freeze lift", "commons freeze lift --space eval-7")
	reasonFlag(cmd, &in.Reason)
	spaceFlag(cmd, &in.Space, "end the freeze of this space, and not that of all agents")
	return calls(cmd, api.EndFreeze, &in, showFreezeOf(cmd))
}

// showFreezeOf does not call agents free while one of the caller's spaces has a freeze of its own.
func showFreezeOf(cmd *cobra.Command) func(*screen, api.Freeze) {
	return func(s *screen, f api.Freeze) {
		if f.Frozen {
			showFreeze(s, f)
			return
		}
		if space := chosenSpace(cmd); space != "" {
			s.linef("The agents of %s are not frozen.", space)
			return
		}
		freezes, err := spaceFreezes(cmd)
		if err != nil {
			s.notef("Spaces may have freezes of their own, and could not be listed: %v", err)
		}
		s.linef("Agents are not frozen%s.", onlyIf(len(freezes) > 0, ", but for these"))
		for _, f := range freezes {
			showFreeze(s, f)
		}
	}
}

func spaceFreezes(cmd *cobra.Command) (freezes []api.Freeze, err error) {
	c, err := connect(cmd)
	if err != nil {
		return nil, err
	}
	var in api.ListSpacesRequest
	err = pages(api.ListSpaces, &in, &in.Page, spacePages).each(cmd.Context(), c, func(sp api.Space) error {
		if sp.Freeze.Frozen {
			freezes = append(freezes, sp.Freeze)
		}
		return nil
	})
	if api.CodeOf(err) == api.CodeNotFound { // a server from before spaces
		return nil, nil
	}
	return freezes, err
}

func showFreeze(s *screen, f api.Freeze) {
	s.linef("All agents%s are frozen, by %s since %s.", ofSpace(f.Space), f.By, when(f.Since))
	s.quote(f.Reason)
}

func ofSpace(space string) string { return onlyIf(space != "", " of "+space) }
