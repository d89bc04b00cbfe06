package httpapi_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

func TestOverview(t *testing.T) {
	clock := clockwork.NewFakeClockAt(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	s := st.Start(t, st.Options{Clock: clock})
	same := func(got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db"})
	ada, bob := s.Client(s.Agent("ada", "spawn", "use:db")), s.Client(s.Agent("bob"))
	child := s.Client(st.Call(t, ada, api.Spawn, api.SpawnRequest{Name: "child"}).Token)

	clock.Advance(10 * time.Minute)
	thread := st.Call(t, bob, api.CreatePost, api.PostRequest{Board: "general", Body: "b"}).ID
	st.Call(t, ada, api.CreatePost, api.PostRequest{ReplyTo: thread, Body: "b"})
	st.Call(t, child, api.CreatePost, api.PostRequest{To: []string{"bob"}, Body: "b"})
	_, err := client.Call(t.Context(), bob, api.GetActivity, api.ActivityRequest{})
	same(api.CodeOf(err).Status(), 403)
	st.Call(t, s.Operator, api.ListEvents, api.LogRequest{Action: "denied", Wait: api.Duration(time.Minute)})
	now := clock.Now()
	same(st.Call(t, s.Operator, api.GetActivity, api.ActivityRequest{}).Intervals[58:], []api.Interval{{Start: now.Add(-time.Minute)}, {Start: now, Events: 4, Denials: 1}})

	same(st.Call(t, s.Operator, api.GetContacts, api.ContactsRequest{}).Contacts, []api.Contact{{From: "ada", To: "bob", Posts: 1}, {From: "child", To: "bob", Posts: 1}})
	same(st.Call(t, s.Operator, api.GetContacts, api.ContactsRequest{Families: true}).Contacts, []api.Contact{{From: "ada", To: "bob", Posts: 2}})

	p := st.Call(t, ada, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "one", Command: []string{"a"}, Paths: []string{"x"}})
	st.Call(t, ada, api.Amend, api.AmendRequest{ID: p.ID, Plan: "two", Command: []string{}})
	revisions := st.Call(t, bob, api.ListRevisions, api.RevisionsRequest{ID: p.ID}).Revisions
	same([]any{len(revisions), revisions[0].Revision, revisions[0].Plan, len(revisions[0].Command)}, []any{2, 2, "two", 0})
	same(revisions[1], api.Revision{ID: p.ID, Revision: 1, Title: "t", Plan: "one", Command: []string{"a"}, Paths: []string{"x"}, Duration: p.Duration, CreatedAt: now})

	same(st.Call(t, ada, api.ListFamilies, api.Page{}).Families, []api.Family{})
	st.Call(t, s.Operator, api.Suspend, api.StandingRequest{Name: "ada", Reason: "r"})
	stop := &api.Restraint{State: api.Suspended, Principal: "ada", By: "operator", Reason: "r"}
	same(st.Call(t, s.Operator, api.ListFamilies, api.Page{}).Families,
		[]api.Family{{Name: "ada", Sponsor: "operator", Members: 2, Suspended: true, Restraint: stop}, {Name: "bob", Sponsor: "operator", Members: 1}})
}
