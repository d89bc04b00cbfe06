package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestTheExampleAgents(t *testing.T) {
	for _, c := range []struct{ program, probe, args string }{
		{"python3", "-c|assert __import__('sys').version_info >= (3, 10)", "../../examples/python/agent.py"},
		{"node", "--experimental-strip-types|-e|0", "--experimental-strip-types ../../examples/typescript/agent.mts"},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			program := st.Program(t, c.program)
			if exec.CommandContext(t.Context(), program, strings.Split(c.probe, "|")...).Run() != nil {
				st.Lacks(t, "a newer "+c.program)
			}
			s := st.Start(t, st.Options{})
			st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", ReviewWindow: new(api.Duration(0))})
			token, cursor := s.Agent("example", "use:db"), ""
			run := func(review func(id int64)) (string, api.State) {
				var out bytes.Buffer
				cmd := exec.CommandContext(t.Context(), program, append(strings.Fields(c.args), "db")...)
				cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "COMMONS_URL="+s.URL, "COMMONS_TOKEN="+token, "NO_PROXY=*"), &out, &out
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				inbox := st.Call(t, s.Operator, api.GetInbox, api.InboxRequest{Wait: api.Duration(50 * time.Second), Cursor: cursor})
				if len(inbox.Items) == 0 {
					t.Fatal("it filed nothing: ", cmd.Wait(), out.String())
				}
				review(inbox.Items[0].Thread)
				_ = cmd.Wait() // its output says how it ended
				cursor = st.Call(t, s.Operator, api.GetInbox, api.InboxRequest{}).Cursor
				return out.String(), st.Call(t, s.Operator, api.GetProposal, api.ProposalRequest{ID: inbox.Items[0].Thread}).State
			}
			out, state := run(func(id int64) { st.Call(t, s.Operator, api.Approve, api.ApproveRequest{ID: id, Revision: 1}) })
			if state != api.StateDone || !strings.Contains(out, "step: analyze") {
				t.Errorf("approved, it is %s: %s", state, out)
			}
			out, _ = run(func(id int64) { st.Call(t, s.Operator, api.Veto, api.EndRequest{ID: id, Reason: "not today"}) })
			if strings.Contains(out, "step:") || !strings.Contains(out, "not today") {
				t.Errorf("vetoed: %s", out)
			}
		})
	}
}
