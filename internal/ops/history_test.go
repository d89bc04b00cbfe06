package ops_test

import (
	"fmt"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store/storetest"
)

func TestListsPassByHistoryThatIsHidden(t *testing.T) {
	w := newWorld(t)
	counter := storetest.Count(&w.store)
	w.restart()
	ada, bob := w.only("ada", "use:db", "spawn:*"), w.only("bob", "use:db")
	for _, name := range []string{"db", "secret"} {
		must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: name, Mode: api.ModeLease}))
	}
	var leases []int64
	for _, by := range []engine.Call{ada, bob} {
		leases = append(leases, must(do(w, api.TakeLease, by, api.LeaseRequest{Resource: "db"})).ID)
		must(do(w, api.ReleaseLease, by, api.ReleaseRequest{ID: leases[len(leases)-1]}))
	}
	invite := must(do(w, api.CreateInvite, ada, api.InviteRequest{Prefix: "p"})).ID

	rowsAfterMore := func() int64 {
		check(w.Write(ctx, func(w *engine.Writer) error {
			for range 1500 {
				id := w.TakeID()
				check(w.Tx.AddInvite(policy.Invite{ID: id, Maker: "operator"}, fmt.Append(nil, id)))
				check(w.Tx.PutLease(policy.Lease{ID: id, EndedAt: start, Coverage: policy.Coverage{Holder: "operator", Resources: []string{"secret"}}}))
			}
			return nil
		}))
		counter.Take()
		listed := must(do(w, api.ListLeases, ada, api.ListLeasesRequest{All: true})).Leases
		equal(t, fmt.Sprint(len(listed), listed[0].ID, listed[1].ID), fmt.Sprint(2, leases[1], leases[0]))
		invites := must(do(w, api.ListInvites, ada, api.Page{})).Invites
		equal(t, fmt.Sprint(len(invites), invites[0].ID), fmt.Sprint(1, invite))
		return counter.Take().Readers.Rows
	}
	if first, second := rowsAfterMore(), rowsAfterMore(); second > first {
		t.Errorf("the lists read %d rows, and %d with twice the history", first, second)
	}
}
