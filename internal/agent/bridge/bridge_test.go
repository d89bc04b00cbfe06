package bridge_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"example.org/commons/internal/agent/bridge"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/server/servertest"
)

func serve(t *testing.T, url, token string, lines ...string) string {
	t.Helper()
	b := bridge.Bridge{
		Identify: func() (credentials.Credential, error) { return credentials.Credential{URL: url, Token: token}, nil },
		Remedy:   func(string) string { return "" },
	}
	var out bytes.Buffer
	if err := b.Run(t.Context(), strings.NewReader(strings.Join(lines, "\r\n")), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func call(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, args)
}

func TestACancelledWaitEndsUnanswered(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	got := serve(t, s.URL, s.Token, call(1, "inbox", `{"wait":"50s"}`), call(2, "status", "{}"),
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	if strings.Count(got, "\n") != 1 || !strings.Contains(got, "You are operator") {
		t.Errorf("got %s", got)
	}
}

func TestARefusedRequestReachesTheModel(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	for want, got := range map[string]string{
		"unauthenticated": serve(t, s.URL, "cmn_unknown", call(1, "status", "{}")),
		"too_large":       serve(t, s.URL, s.Token, call(1, "post", `{"body":"`+strings.Repeat("x", 1<<20)+`"}`)),
	} {
		if !strings.Contains(got, `"isError":true`) || !strings.Contains(got, want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

func TestALineThatIsTooLongIsPassedOver(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	got := serve(t, s.URL, s.Token, strings.Repeat("x", 40<<20), call(2, "status", "{}"))
	if !strings.Contains(got, "longer than the limit of 16 MiB") || !strings.Contains(got, "You are operator") {
		t.Errorf("got %s", got)
	}
}
