package console_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	st "example.org/commons/internal/server/servertest"
)

func TestAFindingInALogIsShownAsTextWithItsResponses(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "mirror"})
	batch := api.TrafficBatch{Resource: "mirror"}
	for i := range 30 {
		batch.Requests = append(batch.Requests, api.LoggedRequest{
			At: time.Now().Add(time.Duration(i-60) * time.Second), Client: fmt.Sprint("<blink>@10.0.0.", i),
			Method: "MKCOL", URL: fmt.Sprint("/<marquee>/who-has-the-answer-to-task-", i), Status: 201,
		})
	}
	st.Call(t, s.Operator, api.RecordTraffic, batch)
	var found []api.FindingDetail
	for deadline := time.Now().Add(time.Minute); len(found) == 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing is found")
		}
		found = st.Call(t, s.Operator, api.ListFindings, api.Page{}).Findings
	}

	v, path := signedIn(t, s, ""), fmt.Sprint("/findings/", found[0].ID)
	page := v.get(path)
	page.has(t, 200, "30 clients seem to be passing messages", "<code>/&lt;marquee&gt;/</code>", "&lt;blink&gt;@10.0.0.29", "No agent is known by name")
	if strings.Contains(page.body, "<marquee") || strings.Contains(page.body, "<blink") {
		t.Error("a client's text is markup")
	}
	v.act("/", "expect-finding", "id", found[0].ID, "reason", "It is ours.").has(t, 200)
	v.get(path).has(t, 200, "<q>It is ours.</q>", "Watch it again")
}
