package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/text/words"
)

var aKind = oneOf(api.Agent, api.Monitor, api.Human)

func whoamiCommand() *cobra.Command {
	cmd := command("whoami", "Show who you act as, and what you may do", "commons principal whoami", "commons principal whoami --me")
	return calls(cmd, api.Whoami, &api.None{}, func(s *screen, me api.Identity) {
		found, _ := identify(cmd) // it has just worked
		s.fields(append(principalFields(me.Principal),
			"Scopes", strings.Join(me.Scopes, " "),
			"Token", id(me.TokenID)+", until "+when(me.ExpiresAt),
			"Token from", found.Source,
			"Server", found.URL)...)
	})
}

func labelCommand() *cobra.Command {
	var in api.LabelRequest
	cmd := command("label", "Say which model, program and task you are", `commons principal label --task "Speeding up the importer"`)
	aText.optional(cmd, &in.Model, "model", "your model")
	aText.optional(cmd, &in.Program, "program", "the program that you run in")
	aText.optional(cmd, &in.Task, "task", "what you work on")
	aText.optional(cmd, &in.Branch, "branch", "the branch that you are on")
	return calls(cmd, api.SetLabels, &in, func(s *screen, me api.Identity) { showPrincipal(s, me.Principal) })
}

func principalCreate() *cobra.Command {
	var in api.SpawnRequest
	cmd := command("create NAME", "Make an agent, a monitor or a human, and print its token",
		"commons principal create builder --add-scopes use:staging-db > builder.token", "commons principal create ada --kind human --scopes admin")
	aKind.flag(cmd, &in.Kind, "kind", "what it is (default agent)")
	namesFlag(cmd, &in.Scopes, "scopes", "its scopes, in place of the usual ones")
	namesFlag(cmd, &in.AddScopes, "add-scopes", "scopes beyond the usual ones")
	aDuration.flag(cmd, &in.TTL, "ttl", "the life of its token (default 30d for an agent)")
	cmd.Flags().StringVar(&in.Model, "model", "", "its model, as a label")
	cmd.Flags().StringVar(&in.Program, "program", "", "the program that it runs in, as a label")
	cmd.Flags().StringVar(&in.Task, "task", "", "what it works on, as a label")
	return calls(checksScopes(cmd, &in.Scopes, &in.AddScopes), api.Spawn, &in, func(s *screen, p api.Spawned) {
		s.linef("%s", p.Token)
		s.notef("Made %s with: %s", byline(p.Name, p.Kind, p.Sponsor), strings.Join(p.Scopes, " "))
		s.notef("Its token is shown only now, and lasts until %s.", when(p.ExpiresAt))
	}, nameArg(&in.Name))
}

func principalCommand() *cobra.Command {
	var in api.ListPrincipalsRequest
	list := command("list", "List principals, oldest first", "commons principal list --kind agent", "commons principal list --find importer --state suspended")
	aKind.flag(list, &in.Kind, "kind", "only this kind")
	list.Flags().StringVar(&in.Family, "family", "", "only the family of this `NAME`")
	list.Flags().StringVar(&in.Parent, "parent", "", "only the children of this `NAME`")
	list.Flags().StringVar(&in.Sponsor, "sponsor", "", "only the agents and monitors below the human of this `NAME`")
	list.Flags().StringVar(&in.Find, "find", "", "only those with this `TEXT` in their name or task")
	oneOf(api.Active, api.Silenced, api.Suspended, api.Retired).flag(list, &in.State, "state", "only those in this state")
	list.Flags().BoolVar(&in.Retired, "retired", false, "include the retired")
	paged(list, api.ListPrincipals, &in, &in.Page, func(l *api.PrincipalList) (*[]api.Principal, *api.Next) { return &l.Principals, &l.Next }).
		shownBy(list, func(s *screen, l api.PrincipalList) {
			table(s, "principals", "NAME KIND STATE PARENT SPONSOR SEEN TASK", l.Principals, func(p api.Principal) []string {
				return []string{p.Name, string(p.Kind), string(p.State), p.Parent, p.Sponsor, when(p.LastSeen), brief(p.Labels.Task)}
			})
		})

	var one api.ByName
	show := command("show NAME", "Show a principal", "commons principal show builder")
	calls(show, api.GetPrincipal, &one, showPrincipal, nameArg(&one.Name))

	cmd := noun("principal", "Make, invite, grant and suspend agents and people; issue tokens; see who you are", list, show, principalCreate(),
		grantCommand(), ungrantCommand(), suspendCommand(), reinstateCommand(), retireCommand(), transferCommand(), tokenCommand())
	section(cmd, "For a fleet", inviteCommand(), joinCommand(), familyCommand(), contactsCommand())
	section(cmd, "For yourself", whoamiCommand(), labelCommand(), noteCommand(), consoleCommand(), logoutCommand())
	return cmd
}

func grantCommand() *cobra.Command {
	var in api.GrantRequest
	cmd := command("grant NAME SCOPE...", "Give a principal scopes", "commons principal grant builder use:staging-db --ttl 8h")
	aDuration.flag(cmd, &in.TTL, "ttl", "for how long (default for good)")
	return calls(checksScopes(cmd, &in.Add), api.ChangeGrants, &in, showPrincipal, nameArg(&in.Name), scopeArgs(&in.Add))
}

func ungrantCommand() *cobra.Command {
	var in api.GrantRequest
	cmd := command("ungrant NAME SCOPE...", "Take scopes from a principal, and so from all below it", "commons principal ungrant builder 'use:*'")
	return calls(cmd, api.ChangeGrants, &in, showPrincipal, nameArg(&in.Name), scopeArgs(&in.Remove))
}

func scopeArgs(into *[]string) filler {
	return func(_ *cobra.Command, args []string) error {
		*into = names(args[1:]...)
		return nil
	}
}

func suspendCommand() *cobra.Command {
	return standing(command("suspend NAME", "Stop a principal and all below it", `commons principal suspend builder --reason "It is looping"`), api.Suspend)
}

func reinstateCommand() *cobra.Command {
	return standing(command("reinstate NAME", "Undo a suspension", `commons principal reinstate builder --reason "Prompt fixed"`), api.Reinstate)
}

func retireCommand() *cobra.Command {
	return standing(command("retire NAME", "End a principal and all below it, for good", `commons principal retire builder --reason "Task finished"`), api.Retire)
}

func standing(cmd *cobra.Command, route api.Route[api.StandingRequest, api.Principal]) *cobra.Command {
	var in api.StandingRequest
	return calls(cmd, route, &in, func(s *screen, p api.Principal) { s.linef("%s is %s.", p.Name, p.State) }, nameArg(&in.Name), needsReason(cmd, &in.Reason))
}

func showPrincipal(s *screen, p api.Principal) {
	grants := make([]string, len(p.Grants))
	for i, grant := range p.Grants {
		grants[i] = grant.Scope + onlyIf(!grant.ExpiresAt.IsZero(), " (until "+when(grant.ExpiresAt)+")")
	}
	fields := append(principalFields(p), "Grants", strings.Join(grants, " "))
	for _, l := range p.GrantLimits {
		fields = append(fields, "Limited", l.Scope+" gives "+cmp.Or(strings.Join(l.Leaves, " "), "nothing")+
			onlyIf(!l.Until.IsZero(), " until "+when(l.Until))+", because of "+commas(l.By))
	}
	for _, r := range p.Restraints {
		fields = append(fields, "Restraint", restraint(r))
	}
	s.fields(append(fields, "Last seen", when(p.LastSeen), "Note (own word)", p.Note)...)
}

func restraint(r api.Restraint) string {
	return cmp.Or(r.Principal, r.Family, r.Space) + " is " + string(r.State) + onlyIf(r.Board != "", " on "+r.Board) + " by " + r.By +
		onlyIf(!r.Until.IsZero(), " until "+when(r.Until)) + onlyIf(r.Reason != "", ": "+words.Quote(r.Reason))
}

func principalFields(p api.Principal) []string {
	return []string{
		"Name", p.Name,
		"Kind", string(p.Kind),
		"State", string(p.State) + onlyIf(p.StoppedBy != "", " by "+p.StoppedBy),
		"Parent", p.Parent,
		"Sponsor", p.Sponsor,
		"Family", p.Family,
		"Space", p.Space,
		"Model (own word)", p.Labels.Model,
		"Program (own word)", p.Labels.Program,
		"Task (own word)", p.Labels.Task,
		"Branch (own word)", p.Labels.Branch,
	}
}
