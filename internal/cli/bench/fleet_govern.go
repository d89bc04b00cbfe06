package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/fault"
)

// script is a series of calls, which ends at the first that fails.
type script struct {
	ctx context.Context
	err error
}

func call[In, Out any](s *script, by *client.Client, route api.Route[In, Out], in In) (out Out) {
	if s.err == nil {
		if out, s.err = client.Call(s.ctx, by, route, in); s.err != nil {
			s.err = fault.Within(s.err, "%s", route.Name)
		}
	}
	return out
}

func (s *script) denied(by *client.Client, resource, when string) {
	if s.err == nil {
		_, err := client.Call(s.ctx, by, api.Gate, api.GateRequest{Resource: resource})
		if e, ok := errors.AsType[*api.Error](err); !ok || e.Status != http.StatusForbidden {
			s.err = errors.Join(fmt.Errorf("the gate of %s did not deny %s", resource, when), err)
		}
	}
}

// govern takes the nth proposal to its end, and asks the gate at every stage.
func (f *fleet) govern(ctx context.Context, n int, by, other agent) error {
	var resource string
	select {
	case resource = <-f.idle:
		defer func() { f.idle <- resource }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s, proposer, owner := &script{ctx: ctx}, f.client(by.token), f.client(f.owner.token)
	p := call(s, proposer, api.Propose, api.ProposeRequest{
		Resources: []string{resource}, Title: "Migrate", Plan: "Run the migration, and restore the dump if it fails.", Command: []string{"migrate", strconv.Itoa(n)},
	})
	s.denied(proposer, resource, "before an approval")
	call(s, f.operator, api.Approve, api.ApproveRequest{ID: p.ID, Revision: p.Revision}) // which also counts after a veto
	lease := call(s, proposer, api.TakeLease, api.LeaseRequest{Proposal: p.ID})
	call(s, proposer, api.Gate, api.GateRequest{Resource: resource})
	s.denied(f.client(other.token), resource, "an agent with no lease")
	if n%3 == 1 {
		hold := call(s, owner, api.PlaceHold, api.HoldRequest{Proposal: p.ID, Reason: "A backup is running."})
		f.owe(by.name, hold.ID)
		s.denied(proposer, resource, "under a hold")
		call(s, owner, api.LiftHold, api.LiftRequest{ID: hold.ID})
		call(s, proposer, api.Gate, api.GateRequest{Resource: resource})
	}
	if n%3 == 2 {
		call(s, owner, api.Veto, api.EndRequest{ID: p.ID, Reason: "It locks the table."})
		s.denied(proposer, resource, "after a veto")
		call(s, owner, api.CloseProposal, api.CloseRequest{ID: p.ID})
	} else {
		call(s, proposer, api.ReleaseLease, api.ReleaseRequest{ID: lease.ID, Outcome: api.OutcomeDone})
	}
	s.denied(proposer, resource, "after the end")
	return s.err
}

// resetWave reports that a tenth of the sandboxes were reset. The alert is owed to every agent.
func (f *fleet) resetWave(ctx context.Context) error {
	s := &script{ctx: ctx}
	call(s, f.operator, api.CreateResource, api.ResourceRequest{Name: "sandboxes", Mode: api.ModeOpen})
	monitor := call(s, f.operator, api.Spawn, api.SpawnRequest{Name: "watcher", Kind: api.Monitor, AddScopes: []string{"signal:sandboxes"}})
	if s.err != nil {
		return s.err
	}
	alerts := make([]int64, max(10, len(f.agents)/10))
	err := forEach(ctx, len(alerts), 64, func(ctx context.Context, i int) error {
		r, err := client.Call(ctx, f.client(monitor.Token), api.RecordSignal, api.SignalRequest{Resource: "sandboxes", Kind: api.SignalReset, Subject: "sandbox-" + strconv.Itoa(i)})
		alerts[i] = r.Alert
		return err
	})
	alert := slices.Max(alerts)
	if err == nil && alert == 0 {
		return errors.New("the resets raised no alert")
	}
	for _, a := range f.agents {
		f.owe(a.name, alert)
	}
	return err
}
