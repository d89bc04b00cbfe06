package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/policy/next"
)

func spaceWipe() *cobra.Command {
	var in api.EndSpaceRequest
	cmd := command("wipe NAME", "Erase a closed space's texts, files and traffic, for good",
		`commons space wipe eval-7 -m "Exported"`, `commons space wipe eval-7 -m "Exported" --confirm eval-7`)
	cmd.Long = cmd.Short + `.

It says how much will go, and asks for the name again. The server then works in the
background, and goes on if you stop waiting. Run this again to wait once more.`
	aText.optional(cmd, &in.Confirm, "confirm", "the name again, in place of the question")
	cmd.Flags().BoolVar(&in.Force, "force", false, "wipe it though an alert, a report, a concern or half-done work there is open")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		space, err := client.Call(cmd.Context(), c, api.GetSpace, api.ByName{Name: in.Name})
		if err != nil {
			return err
		}
		switch space.State {
		case api.SpaceOpen:
			e := api.Errorf(api.CodeConflict, "the space %s is open, so nothing was changed", space.Name)
			return next.Hint(e, next.CloseSpace(space.Name), "Close it first with")
		case api.SpaceWiped:
			return Print(cmd, space.Space, fmt.Sprintf("The space %s is wiped already.", space.Name))
		case api.SpaceClosed:
			if err := orderWipe(cmd, c, space, in); err != nil {
				return err
			}
		case api.SpaceWiping:
		}
		notef(cmd, "The server is wiping %s, and goes on if you stop waiting.", space.Name)
		wiped, err := awaitWipe(cmd, c, space.Name)
		if err != nil {
			return fault.Within(err, "the wipe is ordered, and waiting for it failed")
		}
		return Print(cmd, wiped, fmt.Sprintf("The space %s is wiped.", wiped.Name))
	}, nameArg(&in.Name), needsReason(cmd, &in.Reason))
}

// orderWipe leaves it to the server to compare the name.
func orderWipe(cmd *cobra.Command, c *client.Client, space api.SpaceDetail, in api.EndSpaceRequest) error {
	notef(cmd, "Wiping %s erases %s, for good.", space.Name, amounts(space))
	if len(space.Open) > 0 {
		notef(cmd, "Still open there: %s.", commas(space.Open))
	}
	if len(space.Open) > 0 && !in.Force {
		return api.Errorf(api.CodeConflict, "that would erase their evidence, so nothing was changed").
			WithHint("Deal with them first. Or keep a copy with commons space export %s DIR, and add --force.", space.Name)
	}
	if in.Confirm == nil {
		typed, err := askForName(cmd)
		if err != nil {
			return err
		}
		in.Confirm = &typed
	}
	_, err := client.Call(cmd.Context(), c, api.WipeSpace, in)
	return err
}

func askForName(cmd *cobra.Command) (string, error) {
	if !isTerminal(cmd.InOrStdin()) {
		return "", UsageError("there is no terminal to ask at, so nothing was changed; give the space's name again with --confirm")
	}
	cmd.PrintErr("Type the space's name to wipe it: ")
	typed, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if errors.Is(err, io.EOF) {
		cmd.PrintErrln()
		return "", errors.New("no name was entered, so nothing was changed")
	}
	return typed, err
}

// awaitWipe asks less and less often, since the server counts the space's posts for each answer.
func awaitWipe(cmd *cobra.Command, c *client.Client, name string) (api.Space, error) {
	for pause := 100 * time.Millisecond; ; pause = min(pause*5/4, 2*time.Second) {
		if err := await.Sleep(cmd.Context(), pause); err != nil {
			return api.Space{}, err
		}
		space, err := client.Call(cmd.Context(), c, api.GetSpace, api.ByName{Name: name})
		if err != nil || space.State == api.SpaceWiped {
			return space.Space, err
		}
	}
}
