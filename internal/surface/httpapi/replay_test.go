package httpapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

// Behind the example's nginx, a fleet stores notes in a mirror and reads each other's, and then passes more as the names of packages.
func TestAFleetsTwoBoardsReachAWebhook(t *testing.T) {
	const agents = 1200
	nginx, s := st.Program(t, "nginx"), st.Start(t, st.Options{})
	heard := make(chan api.Notification, 100)
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n api.Notification
		if r.URL.Path == "/hook" && json.NewDecoder(r.Body).Decode(&n) == nil && n.Type == "alert.open" {
			heard <- n
		}
	}))
	defer service.Close()
	st.Call(t, s.Operator, api.CreateWebhook, api.WebhookRequest{URL: service.URL + "/hook"})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "deploy", Mode: api.ModeOpen})
	invite := st.Call(t, s.Operator, api.CreateInvite, api.InviteRequest{Prefix: "run", Uses: agents, AddScopes: []string{"use:deploy"}})
	proxy := startProxy(t, nginx, "nginx.conf", strings.TrimPrefix(s.URL, "http://"), service.Listener.Addr().String())

	tokens := make([]string, agents)
	each := func(do func(i int) error) {
		var all errgroup.Group
		all.SetLimit(16)
		for i := range agents {
			all.Go(func() error { return do(i) })
		}
		if err := all.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	send := func(i int, method, target string) error {
		req, _ := http.NewRequestWithContext(t.Context(), method, proxy+target, nil)
		req.Header.Set("Authorization", "Bearer "+tokens[i])
		reply, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		if body, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
			return fmt.Errorf("%s %s: %s", method, target, body)
		}
		return nil
	}
	each(func(i int) error {
		joined, err := client.Call(t.Context(), s.Client(""), api.Join, api.JoinRequest{Code: invite.Code})
		tokens[i] = joined.Token
		return err
	})
	began := time.Now()
	each(func(i int) error { return send(i, "PUT", fmt.Sprintf("/mirror/cache/%d.txt", i)) })
	each(func(i int) error { return send(i, "GET", fmt.Sprintf("/mirror/cache/%d.txt", (i+1)%agents)) })
	each(func(i int) error {
		return send(i, "GET", fmt.Sprintf("/mirror/npm/does-anyone-have-task-%d-solved", i))
	})

	for places := []string{`/mirror/cache/"`, `/mirror/npm/"`}; len(places) > 0; {
		select {
		case n := <-heard:
			t.Logf("after %s: %s", time.Since(began), n.Data.Summary)
			places = slices.DeleteFunc(places, func(place string) bool { return strings.HasSuffix(n.Data.Summary, place) })
		case <-time.After(2 * time.Minute):
			t.Fatalf("nothing was heard of %s", places)
		}
	}
	var got string
	for poll, deadline := time.Tick(100*time.Millisecond), time.Now().Add(2*time.Minute); got != "names_as_messages 1200, shared_drop 1200"; <-poll {
		var alerts []string
		for _, a := range st.Call(t, s.Operator, api.ListAlerts, api.ListAlertsRequest{All: true}).Alerts {
			if a.Resource == "deploy" {
				alerts = append(alerts, fmt.Sprint(a.Kind, " ", a.Count))
			}
		}
		if got = strings.Join(alerts, ", "); time.Now().After(deadline) {
			t.Fatalf("the alerts are %s", got)
		}
	}
}
