package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

func tokenCommand() *cobra.Command {
	return noun("token", "List, issue and revoke tokens", tokenList(), tokenIssue(), tokenRevoke())
}

func tokenList() *cobra.Command {
	var in api.ListTokensRequest
	cmd := command("list [NAME]", "List a principal's tokens, or your own", "commons principal token list builder")
	oneOf(api.TokenLive, api.TokenEnded).flag(cmd, &in.State, "state", "only those in this state")
	list := paged(cmd, api.ListTokens, &in, &in.Page, func(l *api.TokenList) (*[]api.Token, *api.Next) { return &l.Tokens, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.TokenList) {
		table(s, "tokens", "TOKEN PRINCIPAL ISSUED EXPIRES REVOKED SCOPES", l.Tokens, func(t api.Token) []string {
			scopes := cmp.Or(onlyIf(t.Scopes == nil, "(all its grants)"), strings.Join(t.Scopes, " "))
			return []string{id(t.ID), t.Principal, when(t.CreatedAt), when(t.ExpiresAt), when(t.RevokedAt), scopes}
		})
	}, nameOrSelf(&in.Name))
}

func tokenIssue() *cobra.Command {
	var in api.TokenRequest
	cmd := command("issue [NAME]", "Print a new token for a principal, or for yourself", "commons principal token issue builder --scopes read:general --ttl 1h")
	namesFlag(cmd, &in.Scopes, "scopes", "narrow the token to these")
	aDuration.flag(cmd, &in.TTL, "ttl", "its life (default 30d for an agent, 365d for a human)")
	return calls(cmd, api.IssueToken, &in, func(s *screen, t api.Token) {
		s.linef("%s", t.Token)
		s.notef("Token %d of %s is shown only now, and lasts until %s.", t.ID, t.Principal, when(t.ExpiresAt))
	}, nameOrSelf(&in.Name))
}

func tokenRevoke() *cobra.Command {
	var in api.ByID
	cmd := command("revoke ID", "Revoke a token, and those that an agent made with it", "commons principal token revoke 57")
	return calls(cmd, api.RevokeToken, &in, func(s *screen, t api.Token) { s.linef("Token %d of %s is revoked.", t.ID, t.Principal) }, idArg(&in.ID))
}

func nameOrSelf(into *string) filler {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			*into = args[0]
			return nil
		}
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		me, err := client.Call(cmd.Context(), c, api.Whoami, api.None{})
		*into = me.Name
		return err
	}
}
