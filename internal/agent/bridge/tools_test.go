package bridge_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/agent/bridge"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/server/servertest"
)

func TestAGrantTellsTheClientToListToolsAgain(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	who := credentials.Credential{URL: s.URL, Token: s.Agent("mig")}
	b := bridge.Bridge{Identify: func() (credentials.Credential, error) { return who, nil }}
	in, say := io.Pipe()
	heard, out := io.Pipe()
	defer func() { _, _ = say.Close(), heard.Close() }()
	go func() { _ = b.Run(t.Context(), in, out) }()
	lines := bufio.NewReader(heard)
	exchange := func(request string, wants ...string) {
		t.Helper()
		_, _ = fmt.Fprintln(say, request)
		for _, want := range wants {
			if got, _ := lines.ReadString('\n'); !strings.Contains(got, want) {
				t.Fatalf("want %s, got %s", want, got)
			}
		}
	}

	exchange(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`,
		`"tools":{"listChanged":true}`)
	exchange(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, `"name":"ask"`)
	exchange(call(3, "inbox", "{}"), `"id":3`)
	servertest.Call(t, s.Operator, api.ChangeGrants, api.GrantRequest{Name: "mig", Add: []string{"use:db"}})
	exchange(call(4, "inbox", "{}"), "notifications/tools/list_changed", `"id":4`)
	exchange(call(5, "status", "{}"), `"id":5`)
}
