package console

import "example.org/commons/api"

// endFreeze ends the freeze that the page showed, and not one that somebody has started since.
func endFreeze(v *visit, in api.UnfreezeRequest) answer {
	var standing api.Freeze
	if in.Space == "" {
		standing = must(v, api.GetFreeze, api.None{})
	} else {
		v.look()
		standing = v.named(in.Space).Freeze
	}
	if standing.Frozen {
		v.unchanged("the freeze", standing.Since)
	}
	must(v, api.EndFreeze, in)
	return answer{}
}
