package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

// mostUses is the most that one invite has.
const mostUses = 1_000_000

// startedSpace is a new space with its invite.
type startedSpace struct {
	api.Space
	Invite api.Invite `json:"invite"`
}

func spaceCreate() *cobra.Command {
	var in api.SpaceRequest
	var invite api.InviteRequest
	cmd := command("create NAME", "Make a space, and print the code of an invite into it",
		"commons space create eval-7 --stewards ada --ttl 48h --agents 1200 --families each --add-scopes 'use:*'")
	cmd.Long = cmd.Short + `.

The invite lasts as long as --ttl, or else 24 hours. Its scopes reach only the space,
but for a name outside it that is given exactly.`
	limits := spaceSettings(cmd, &in)
	aCount.flag(cmd, &invite.Uses, "agents", "how many may join (default as many as the space takes)")
	joinerFlags(cmd, &invite)
	key := cmd.Flags().String("idempotency-key", "", "repeating the command with this `KEY` makes nothing more, and gives the invite a new code")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		if limits.given() {
			in.Limits = limits.over(api.SpaceLimits{})
		}
		space, err := client.Call(cmd.Context(), c, api.CreateSpace, in, client.WithIdempotencyKey(*key))
		if err != nil {
			return err
		}
		invite.Space, invite.Uses = space.Name, cmp.Or(invite.Uses, min(space.Limits.Members, mostUses))
		if in.TTL != nil {
			invite.TTL = *in.TTL
		}
		made, err := client.Call(cmd.Context(), c, api.CreateInvite, invite, client.WithIdempotencyKey(onlyIf(*key != "", *key+"/invite")))
		if err != nil {
			return lacksInvite(invite, err)
		}
		return display(cmd, startedSpace{space, made}, showStarted)
	}, nameArg(&in.Name))
}

// lacksInvite says how to go on. The space stays, since its name could not be used again.
func lacksInvite(in api.InviteRequest, cause error) error {
	again := []string{"commons", "principal", "invite", "create", "--space", in.Space, "--uses", strconv.Itoa(in.Uses)}
	add := func(given bool, flag, value string) {
		if given {
			again = append(again, flag, value)
		}
	}
	add(in.TTL != 0, "--ttl", in.TTL.String())
	add(in.TokenTTL != 0, "--token-ttl", in.TokenTTL.String())
	add(in.Families != "", "--families", string(in.Families))
	add(in.Scopes != nil, "--scopes", strings.Join(in.Scopes, ","))
	add(in.AddScopes != nil, "--add-scopes", strings.Join(in.AddScopes, ","))
	problem := asProblem(cause)
	problem.Detail, problem.Next = "the space "+in.Space+" is made, but not its invite: "+problem.Detail, nil
	return problem.WithHint("Put that right, and make the invite with: %s", termtext.Command(again))
}

func showStarted(s *screen, made startedSpace) {
	s.notef("Made the space %s%s.", made.Name, onlyIf(!made.ExpiresAt.IsZero(), ", which closes at "+when(made.ExpiresAt)))
	showNewInvite(s, made.Invite)
	s.notef("To stop all of it: commons freeze --space %s -m WHY", made.Name)
	if most := made.Limits.Members; made.Invite.Uses > most {
		s.notef("Note: it takes %s at one time. An operator raises that with: commons space update %s --max-members %d",
			words.Count(most, "member"), made.Name, made.Invite.Uses)
	}
}
