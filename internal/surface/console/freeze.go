package console

import "example.org/commons/api"

// endFreeze ends the freeze that the page showed, and not one that somebody has started since.
func endFreeze(v *visit, in api.UnfreezeRequest) answer {
	if standing := standingFreeze(v, in.Space); standing.Frozen {
		v.unchanged("the freeze", standing.Since)
	}
	must(v, api.EndFreeze, in)
	return answer{}
}

// standingFreeze gives a space's own freeze, or with no space the one that the visitor's pages show.
func standingFreeze(v *visit, space string) api.Freeze {
	if space == "" {
		return must(v, api.GetFreeze, api.None{})
	}
	v.look()
	return v.named(space).Freeze
}
