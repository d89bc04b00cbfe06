package mcpapi_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	st "example.org/commons/internal/server/servertest"
)

func TestARequestThatCostsTooMuchIsRefusedWhole(t *testing.T) {
	s := st.Start(t, st.Options{})
	send := func(body string) st.Reply {
		return s.Send(s.Token, "POST", "/mcp", body, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	}
	batch := func(n int) string {
		var messages []string
		for id := range n {
			messages = append(messages, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`, id))
		}
		return "[" + strings.Join(messages, ",") + "]"
	}
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"a":`
	for _, c := range []struct{ body, want string }{
		{batch(18_000), "limit of 16 messages"},
		{batch(17), "limit of 16 messages"},
		{ping + strings.Repeat("[", 900_000), "limit of 32 levels"},
		{ping + "[" + strings.Repeat("{},", 300_000) + "{}]}}}", "limit of 20000 names and values"},
		{"[," + batch(18_000), "not JSON"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := send(c.body)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !strings.Contains(string(got.Body), c.want) || allocated > 16<<20 {
			t.Errorf("want %s, got %d %.200s after allocating %d MiB", c.want, got.Status, got.Body, allocated>>20)
		}
	}
	if got := send(batch(16)); strings.Count(string(got.Body), `"tools":[`) != 16 {
		t.Errorf("a batch within the limit: %d %.200s", got.Status, got.Body)
	}
}
