package mcpapi

import (
	"context"
	"slices"
	"strings"

	"example.org/commons/api"
)

type statusArgs struct {
	Offset int `json:"offset,omitempty" minimum:"0" doc:"Go on with a result that was cut."`
}

func statusTool() tool {
	return newTool("status", reads,
		"Start here: who you are, your note, unread count, proposals and leases, reviews that you owe, standing holds, resources and boards.",
		func(ctx context.Context, c caller, args statusArgs) (text, error) {
			return perform(ctx, c, api.GetStatus, api.None{}, func(s api.Status) text {
				return statusText(s).page(args.Offset, resultBytes, "status")
			})
		})
}

var needs = map[api.Mode]string{api.ModeOpen: "free to use", api.ModeLease: "needs a lease", api.ModeProposal: "needs a proposal"}

func statusText(s api.Status) (t text) {
	me := s.Identity
	t.line("You are %s, %s. Your token expires at %s.", who(me.Name, me.Kind, me.Sponsor), me.State, when(me.ExpiresAt))
	if me.Space != "" {
		t.line("Space: %s. A short name, such as general, means its own.", me.Space)
	}
	t.line("Scopes: %s", strings.Join(me.Scopes, " "))
	for _, g := range me.Grants {
		if !g.ExpiresAt.IsZero() {
			t.line("Your grant of %s ends at %s.", g.Scope, when(g.ExpiresAt))
		}
	}
	if s.Freeze.Frozen {
		frozen := "All agents"
		if s.Freeze.Space != "" {
			frozen += " of " + s.Freeze.Space
		}
		t.line("%s are frozen by %s: %s", frozen, s.Freeze.By, quote(s.Freeze.Reason))
	}
	t.line("Unread in your inbox: %d", s.Unread)
	if s.Note != "" {
		t.line("Your note to yourself:")
		t.words(s.Note)
	}
	section(&t, "Reviews that you owe (read proposal=ID, then review)", s.Reviews, proposalLine)
	t = append(t, tasksOfStatus(s)...)
	section(&t, "Your proposals", s.Proposals, proposalLine)
	section(&t, "Open asks", s.Asks, askLine)
	section(&t, "Your leases", s.Leases, leaseLine)
	section(&t, "Holds", s.Holds, holdLine)
	section(&t, "Resources", s.Resources, func(r api.Resource) (t text) {
		t.line("- %s, %s, owners %s%s", r.Name, needs[r.Mode], list(r.Owners), about(r.Description))
		return t
	})
	if len(s.Resources) > 0 && !slices.ContainsFunc(me.Scopes, func(scope string) bool { return scope == "admin" || strings.HasPrefix(scope, "use:") }) {
		t.line("The tools propose and lease come with a use scope. To act on a resource: ask scopes=use:RESOURCE reason=REASON")
	}
	section(&t, "Boards", s.Boards, boardLine)
	return append(t, gatewayText(s.Gateway)...)
}

func gatewayText(g api.Gateway) (t text) {
	if g.HTTP == "" && g.Postgres == "" {
		return nil
	}
	section(&t, `Through the gateway, in a shell after eval "$(commons env)"`, g.Routes, func(r api.Reach) (t text) {
		if len(r.Hosts) > 0 {
			t.line("- %s: the hosts %s", r.Resource, list(r.Hosts))
		}
		if r.Postgres {
			t.line("- %s: the PostgreSQL database of that name", r.Resource)
		}
		return t
	})
	if len(g.Routes) == 0 {
		t.line("You have no host or database at the gateway.")
	}
	t.line("For a host: ask hosts=HOST reason=REASON. For a database: ask scopes=use:RESOURCE reason=REASON")
	return t
}

func section[T any](t *text, heading string, items []T, render func(T) text) {
	if len(items) > 0 {
		t.line("%s:", heading)
	}
	for _, item := range items {
		*t = append(*t, render(item)...)
	}
}

func about(description string) string {
	if description == "" {
		return ""
	}
	return ": " + quote(description)
}
