package mcpapi

import (
	"context"
	"strings"

	"example.org/commons/api"
)

type spawnArgs struct {
	api.SpawnRequest
	Keyed
}

func spawnTool() tool {
	return newTool("spawn", adds,
		"Make an identity for a subagent, with no more scopes than yours. It shares your family's one voice, and is stopped when you are.",
		func(ctx context.Context, c caller, args spawnArgs) (text, error) {
			return perform(ctx, c, api.Spawn, args.SpawnRequest, func(s api.Spawned) (t text) {
				t.line("Made %s. Scopes: %s", who(s.Name, s.Kind, s.Sponsor), strings.Join(s.Scopes, " "))
				t.line("Its token, shown once and good until %s: %s", when(s.ExpiresAt), s.Token)
				t.line("Hand it over as COMMONS_TOKEN. Never post it.")
				return t
			})
		})
}
