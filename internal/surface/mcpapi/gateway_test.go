package mcpapi_test

import (
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

func TestAskingForAHostAndPlanningRequests(t *testing.T) {
	s := st.Start(t, st.Options{Configure: func(c *config.Config) { c.Gateway.HTTP = "127.0.0.1:0" }})
	ada, operator := newAgent(t, s, "ada"), agent{t, s, s.Token}
	ada.call("status", "{}", `no host or database.*ask hosts=HOST reason=REASON`)
	ask := ada.id("ask", `{"reason":"to publish","hosts":"pkg.test"}`, `Ask (\d+) \(scope use:pkg-test-host, to reach pkg.test\) from ada waits for the operators`)
	if got := s.Send(s.Token, "POST", "/v1/asks/"+ask+"/answer", `{"grant":true}`); got.Status != 200 {
		t.Fatalf("%s", got.Body)
	}
	st.Call(t, s.Operator, api.UpdateResource, api.ResourceRequest{Name: "pkg-test-host", ReviewWindow: new(api.Duration(0))})
	ada.call("status", "{}", `commons env.*\n- pkg-test-host: the hosts pkg.test\n`)

	id := ada.id("propose", `{"resources":"pkg-test-host","title":"Publish","plan":"One.","requests":"PUT /*"}`, `Proposal (\d+)`)
	operator.call("read", `{"proposal":`+id+`}`, `Requests.*\n\| \["PUT /\*"\]`)
	ada.call("propose", `{"action":"amend","id":`+id+`,"requests":["PUT /a","DELETE /b"]}`, "revision 2")
	operator.call("review", `{"action":"approve","proposal":`+id+`,"revision":2}`, "cleared")
	ada.call("lease", `{"proposal":`+id+`}`, "Lease")
	for _, method := range []string{"PUT", "POST"} {
		s.Send(ada.token, method, "/v1/gate/pkg-test-host/a", "")
	}
	st.Call(t, s.Operator, api.ListTraffic, api.ListTrafficRequest{}) // which stores it
	operator.call("read", `{"proposal":`+id+`}`, `\["PUT /a", "DELETE /b"\]\nWhat was done: 1 write and 0 reads passed, and 1 was refused\.`)
}
