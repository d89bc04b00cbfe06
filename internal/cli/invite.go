package cli

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/credentials"
)

// envInvite keeps a code out of the list of processes.
const envInvite = "COMMONS_INVITE"

func inviteCommand() *cobra.Command {
	var page api.Page
	list := command("list", "List invites", "commons principal invite list")
	paged(list, api.ListInvites, &page, &page, func(l *api.InviteList) (*[]api.Invite, *api.Next) { return &l.Invites, &l.Next }).
		shownBy(list, func(s *screen, l api.InviteList) { inviteTable(s, l.Invites) })

	var in api.InviteRequest
	create := command("create [PREFIX]", "Make an invite, and print its code",
		"commons principal invite create batch --uses 1200 --add-scopes use:staging-db", "commons principal invite create --space eval-7 --uses 50 --families each")
	spaceFlag(create, &in.Space, "make those who join members of this space, where PREFIX is agent unless given")
	joinerFlags(create, &in)
	aNumber.flag(create, &in.Uses, "uses", "how many agents may join (default 1)")
	aDuration.flag(create, &in.TTL, "ttl", "the life of the invite (default 24h)")
	calls(create, api.CreateInvite, &in, func(s *screen, i api.Invite) {
		showNewInvite(s, i)
		s.notef("To stop all who join: commons principal family suspend %s -m WHY", i.Family)
	}, nameArg(&in.Prefix))

	var end api.RevokeInviteRequest
	revoke := command("revoke ID", "End an invite, and retire all who joined through it", `commons principal invite revoke 412 -m "The batch is done"`)
	revoke.Flags().BoolVar(&end.KeepMembers, "keep-members", false, "only stop further joins")
	calls(revoke, api.RevokeInvite, &end, func(s *screen, i api.Invite) { inviteTable(s, []api.Invite{i}) }, idArg(&end.ID), needsReason(revoke, &end.Reason))
	return noun("invite", "Let sandboxes make agents for themselves", list, create, revoke)
}

// joinerFlags adds the flags that say what those who join will be.
func joinerFlags(cmd *cobra.Command, in *api.InviteRequest) {
	namesFlag(cmd, &in.Scopes, "scopes", "each agent's scopes, in place of the usual ones")
	namesFlag(cmd, &in.AddScopes, "add-scopes", "scopes beyond the usual ones")
	checksScopesIn(cmd, &in.Space, &in.Scopes, &in.AddScopes)
	oneOf(api.FamiliesOne, api.FamiliesEach).flag(cmd, &in.Families, "families", "with each, you vouch that they are independent, and they can approve and hold each other (default one)")
	aDuration.flag(cmd, &in.TokenTTL, "token-ttl", "the life of each agent's token (default 30d)")
}

func showNewInvite(s *screen, i api.Invite) {
	s.linef("%s", i.Code)
	s.notef("Invite %d has %d uses until %s. Set %s in each sandbox, and run: commons principal join", i.ID, i.Uses, when(i.ExpiresAt), envInvite)
}

func inviteTable(s *screen, invites []api.Invite) {
	table(s, "invites", "ID PREFIX MAKER USED UNTIL SCOPES STATE", invites, func(i api.Invite) []string {
		return []string{
			id(i.ID), i.Prefix, i.Maker, fmt.Sprintf("%d/%d", i.Used, i.Uses),
			cmp.Or(onlyIf(!i.RevokedAt.IsZero(), "revoked"), when(i.ExpiresAt)), strings.Join(i.Scopes, " "), string(i.State),
		}
	})
}

func joinCommand() *cobra.Command {
	var in api.JoinRequest
	cmd := command("join [CODE]", "Become an agent through an invite or a workload's OIDC token, and print its token",
		`commons principal join --name "$HOSTNAME" > token`, "commons principal join --id-token-file /var/run/secrets/commons/token")
	cmd.Long = cmd.Short + ".\n\nThe code comes from the argument or " + envInvite + ", and the server from " + credentials.EnvURL + " or your saved sign-in."
	cmd.Flags().StringVar(&in.Name, "name", "", "what follows the invite's prefix (default a number)")
	cmd.Flags().StringVar(&in.Model, "model", "", "your model, as a label")
	cmd.Flags().StringVar(&in.Program, "program", "", "the program that you run in, as a label")
	cmd.Flags().StringVar(&in.Task, "task", "", "what you work on, as a label")
	idToken := cmd.Flags().String("id-token-file", "", "exchange the OIDC token in this `FILE`, or - for standard input")
	key := cmd.Flags().String("idempotency-key", "", "joining again with this secret `KEY` gives the same agent")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		address, err := credentials.Server()
		if err != nil {
			return err
		}
		c := newClient(cmd, address, "")
		var me api.Spawned
		switch in.Code = cmp.Or(strings.Join(args, ""), os.Getenv(envInvite)); {
		case *idToken != "":
			var text string
			if text, err = readText(cmd, *idToken); err == nil {
				me, err = client.Call(cmd.Context(), c, api.Exchange, api.ExchangeRequest{IDToken: text})
			}
		case in.Code != "":
			me, err = client.Call(cmd.Context(), c, api.Join, in, client.WithIdempotencyKey(*key))
		default:
			err = UsageError("give an invite's code, set %s, or pass --id-token-file", envInvite)
		}
		if err != nil {
			return err
		}
		return display(cmd, me, func(s *screen, me api.Spawned) {
			s.linef("%s", me.Token)
			s.notef("You are %s until %s. Set %s to this token.", byline(me.Name, me.Kind, me.Sponsor), when(me.ExpiresAt), credentials.EnvToken)
		})
	}
	return cmd
}

func familyCommand() *cobra.Command {
	change := func(verb, short, done string, route api.Route[api.FamilyRequest, api.FamilyChange]) *cobra.Command {
		var in api.FamilyRequest
		cmd := command(verb+" FAMILY", short, "commons principal family "+verb+` invite:412 -m "Incident 7"`)
		return calls(cmd, route, &in, func(s *screen, f api.FamilyChange) {
			s.linef("The family %s is %s. Members: %d.", f.Family, done, f.Members)
			if f.Remains != "" {
				s.linef("But %s.", f.Remains)
			}
		}, nameArg(&in.Family), needsReason(cmd, &in.Reason))
	}
	return group("family", "List, stop and restart whole families", familyList(), familyShow(),
		change("suspend", "Suspend a family, and let nobody join it", "suspended", api.SuspendFamily),
		change("reinstate", "Undo a family's suspension", "reinstated", api.ReinstateFamily))
}

func familyShow() *cobra.Command {
	var in api.ByFamily
	cmd := command("show FAMILY", "Show a family, and what stops it", "commons principal family show invite:412")
	return calls(cmd, api.GetFamily, &in, func(s *screen, f api.Family) {
		fields := []string{"Family", f.Name, "Sponsor", f.Sponsor, "Members", strconv.Itoa(f.Members)}
		if f.Restraint != nil {
			fields = append(fields, "Restraint", restraint(*f.Restraint))
		}
		s.fields(fields...)
	}, nameArg(&in.Family))
}

func transferCommand() *cobra.Command {
	var in api.TransferRequest
	cmd := command("transfer NAME TO", "Give a human's agents and invites to another sponsor", "commons principal transfer ada grace")
	return calls(cmd, api.Transfer, &in, func(s *screen, t api.Transferred) {
		s.linef("%s now sponsors %d more, with all below them.", in.To, t.Children)
	}, func(_ *cobra.Command, args []string) error {
		in.Name, in.To = args[0], args[1]
		return nil
	})
}
