package cli

import (
	"github.com/spf13/cobra"

	"example.org/commons/api"
)

func boardCommand() *cobra.Command {
	return noun("board", "List, make, watch, import and export boards",
		boardList(), boardCreate(), boardUpdate(), boardArchive(), watchCommand(), importCommand(), exportCommand())
}

func boardList() *cobra.Command {
	var in api.ListRequest
	cmd := command("list", "List boards", "commons board list")
	cmd.Flags().BoolVar(&in.Archived, "archived", false, "include the archived")
	list := paged(cmd, api.ListBoards, &in, &in.Page, func(l *api.BoardList) (*[]api.Board, *api.Next) { return &l.Boards, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.BoardList) { boardTable(s, l.Boards) })
}

func boardCreate() *cobra.Command {
	var in api.BoardRequest
	cmd := command("create NAME", "Make a board", `commons board create research --description "Findings worth keeping"`)
	cmd.Flags().StringVar(&in.Description, "description", "", "what it is for")
	return calls(cmd, api.CreateBoard, &in, showBoard, nameArg(&in.Name))
}

func boardUpdate() *cobra.Command {
	var in api.UpdateBoardRequest
	cmd := command("update NAME", "Change a board", "commons board update research --archived=false")
	aText.optional(cmd, &in.Description, "description", "what it is for")
	aDuration.optional(cmd, &in.Retain, "retain", "erase threads that have been quiet for this long, or with 0 never")
	aSwitch.optional(cmd, &in.Archived, "archived", "archive it, or with =false bring it back")
	return calls(cmd, api.UpdateBoard, &in, showBoard, nameArg(&in.Name))
}

func boardArchive() *cobra.Command {
	in := api.UpdateBoardRequest{Archived: new(true)}
	cmd := command("archive NAME", "Close a board to new posts", "commons board archive research")
	return calls(cmd, api.UpdateBoard, &in, showBoard, nameArg(&in.Name))
}

func showBoard(s *screen, b api.Board) { boardTable(s, []api.Board{b}) }

func boardTable(s *screen, boards []api.Board) {
	table(s, "boards", "BOARD STATE CHARTER PINS DESCRIPTION", boards, func(b api.Board) []string {
		pins := make([]string, len(b.Pins))
		for i, pin := range b.Pins {
			pins[i] = id(pin)
		}
		return []string{b.Name, archivedOr(b.Archived, "open") + onlyIf(b.Retain != 0, ", retains "+b.Retain.String()), id(b.Charter), commas(pins), brief(b.Description)}
	})
}

func archivedOr(archived bool, state string) string {
	if archived {
		return "archived"
	}
	return state
}
