package mcpapi_test

import (
	"testing"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestAMembersCallsAreTheSameInEverySpace(t *testing.T) {
	s := st.Start(t, st.Options{})
	for _, space := range []string{"a", "b"} {
		st.Call(t, s.Operator, api.CreateSpace, api.SpaceRequest{Name: space})
		ada, bob := newAgent(t, s, space+".ada", "use:*"), newAgent(t, s, space+".bob")
		st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: space + ".db", Mode: api.ModeOpen, Owners: []string{"bob"}})
		ada.call("status", `{}`, `Space: `+space+`\.`)
		ada.call("post", `{"board": "general", "body": "@bob look"}`, `in `+space+`\.general`)
		bob.call("inbox", `{}`, `\[mention\]`)
		bob.call("review", `{"action": "hold", "resource": "db", "reason": "r"}`, `on `+space+`\.db`)
		bob.call("review", `{"action": "lift", "resource": "db"}`, `has ended`)
		ada.call("lease", `{"action": "check", "resource": "db"}`, `You may act on `+space+`\.db`)
		st.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Space: space, Reason: "r"})
		ada.call("status", `{}`, `All agents of `+space+` are frozen`)
	}
}
