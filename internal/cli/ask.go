package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

func askCommand() *cobra.Command {
	var in api.AskRequest
	var wait api.Duration
	cmd := command("ask REASON", "Ask a human a question or for a scope or a host, raise a concern, or appeal",
		`commons ask "The migration needs the database" --scopes use:staging-db --ttl 10m --wait 30m`, `commons ask --concern "builder-2 is deleting branches"`)
	namesFlag(cmd, &in.Scopes, "scopes", "the scopes that you need")
	namesFlag(cmd, &in.Hosts, "hosts", "the hosts that you need to reach through the gateway")
	aDuration.flag(cmd, &in.TTL, "ttl", "for how long (default 1h)")
	anID.flag(cmd, &in.Action, "action", "appeal this action of a moderator")
	concern := cmd.Flags().Bool("concern", false, "it is a concern, not a question")
	aDuration.flag(cmd, &wait, "wait", "wait this long for the answer; exit 3 if it is no, and 1 if there is none")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		if *concern {
			in.Kind = api.AskConcern
		}
		k, err := client.Call(cmd.Context(), c, api.CreateAsk, in)
		if err == nil {
			noteUnknownResources(cmd, c, "", in.Scopes)
		}
		for deadline := time.Now().Add(wait.Std()); err == nil && k.State == api.AskOpen && time.Now().Before(deadline); {
			k, err = client.Call(cmd.Context(), c, api.GetAsk, api.GetAskRequest{ID: k.ID, Wait: api.Duration(max(0, time.Until(deadline)))})
		}
		if err == nil {
			err = display(cmd, k, showAsk)
		}
		switch {
		case err == nil && k.State == api.AskDeclined:
			return &exitError{status: exitDenied}
		case err == nil && k.State == api.AskOpen && wait > 0:
			return &exitError{status: exitFailed}
		}
		return err
	}, nameArg(&in.Reason))
}

func showAsk(s *screen, k api.Ask) {
	switch k.State {
	case api.AskOpen:
		s.linef("Ask %d waits for %s. The answer will reach the inbox of %s.", k.ID, onlyIf(!k.Escalated, k.Sponsor)+onlyIf(k.Escalated, "the operators"), k.Asker)
	default:
		s.linef("Ask %d was %s by %s%s.", k.ID, k.State, k.AnsweredBy, onlyIf(k.State == api.AskGranted, ", until "+when(k.ExpiresAt)))
		s.quote(k.Answer)
	}
}

func askTable(s *screen, asks []api.Ask) {
	table(s, "asks", "ID KIND STATE FROM SCOPES REASON", asks, func(k api.Ask) []string {
		scopes := strings.Join(k.Scopes, " ") + onlyIf(k.Hosts != nil, " to reach "+commas(k.Hosts)) +
			onlyIf(k.TTL > 0, " for "+k.TTL.String()) + onlyIf(k.AlsoTo != nil, ", also to "+commas(k.AlsoTo))
		return []string{id(k.ID), string(k.Kind), string(k.State), k.Asker, scopes, brief(k.Reason)}
	})
}

func askList() *cobra.Command {
	var in api.ListAsksRequest
	cmd := command("list", "List the asks that you made or may answer", "commons inbox ask list")
	cmd.Flags().BoolVar(&in.All, "all", false, "include those that are closed")
	cmd.Flags().BoolVar(&in.Answerable, "answerable", false, "only those that you may answer")
	oneOf(api.AskQuestion, api.AskConcern, api.AskScope, api.AskAppeal).flag(cmd, &in.Kind, "kind", "only those of this kind")
	return paged(cmd, api.ListAsks, &in, &in.Page, func(l *api.AskList) (*[]api.Ask, *api.Next) { return &l.Asks, &l.Next }).
		shownBy(cmd, func(s *screen, l api.AskList) { askTable(s, l.Asks) })
}

func answerCommand() *cobra.Command {
	var in api.AnswerRequest
	cmd := command("answer ID [BODY]", "Answer, grant or decline an ask", "commons answer 412 --grant --ttl 10m", `commons answer 412 "Use the replica instead"`)
	cmd.Flags().BoolVar(&in.Grant, "grant", false, "grant the scopes or hosts; without this, an ask for them is declined")
	aDuration.flag(cmd, &in.TTL, "ttl", "for how long (default as asked)")
	return calls(cmd, api.AnswerAsk, &in, showAsk, idArg(&in.ID), func(_ *cobra.Command, args []string) error {
		in.Body = strings.Join(args[1:], "")
		return nil
	})
}
