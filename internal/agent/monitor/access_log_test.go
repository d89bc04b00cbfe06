package monitor_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/monitor"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/accesslog/logtest"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type scene struct {
	*st.Server
	t           *testing.T
	folder, log string
	token       string
	told        chan string
}

func newScene(t *testing.T) *scene {
	s := &scene{Server: st.Start(t, st.Options{}), t: t, folder: t.TempDir(), told: make(chan string, 100)}
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "mirror"})
	s.log, s.token = filepath.Join(s.folder, "access.log"), s.Agent("tail", "signal:mirror")
	return s
}

func (s *scene) run(ctx context.Context, c *client.Client) error {
	m := monitor.Monitor{Client: c, Resource: "mirror", Tell: func(format string, args ...any) { s.told <- fmt.Sprintf(format, args...) }}
	return m.AccessLog(ctx, s.log, filepath.Join(s.folder, "place.json"))
}

// start runs a monitor until stop is called.
func (s *scene) start() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	ended := make(chan error)
	go func() { ended <- s.run(ctx, s.Client(s.token)) }()
	return func() {
		cancel()
		check(<-ended)
	}
}

func (s *scene) append(text string) {
	file := must(os.OpenFile(s.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	must(file.WriteString(text))
	check(file.Close())
}

func line(at time.Time, path string) string {
	return logtest.Combined(accesslog.Entry{At: at, Client: "10.0.0.1", Method: "GET", Target: path, Status: 200}) + "\n"
}

func (s *scene) write(from, to int) {
	for n := from; n < to; n++ {
		s.append(line(time.Now(), fmt.Sprint("/", n)))
	}
}

func (s *scene) hears(want string) {
	s.t.Helper()
	select {
	case got := <-s.told:
		if !strings.Contains(got, want) {
			s.t.Fatalf("it told %q, and not %q", got, want)
		}
	case <-time.After(time.Minute):
		s.t.Fatalf("it did not tell %q", want)
	}
}

// recorded waits for some items, and gives all, oldest first.
func (s *scene) recorded(n int) (items []api.TrafficItem) {
	for deadline := time.Now().Add(time.Minute); len(items) < n && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		items = st.Call(s.t, s.Operator, api.ListTraffic, api.ListTrafficRequest{Page: api.Page{Limit: 1000}}).Items
	}
	slices.Reverse(items)
	return items
}

func (s *scene) hasInOrder(n int) {
	s.t.Helper()
	items := s.recorded(n)
	for i, item := range items {
		if item.What != fmt.Sprint("GET /", i) {
			s.t.Fatalf("item %d is %s", i, item.What)
		}
	}
	if len(items) != n {
		s.t.Fatalf("%d items, and not %d", len(items), n)
	}
}

func TestALogOutlastsTheServer(t *testing.T) {
	s := newScene(t)
	s.append(line(time.Now().AddDate(0, 0, -8), "/old"))
	s.write(0, 300)
	defer s.start()()
	s.hears("passed over 1 request from before")
	s.hasInOrder(300)
	s.Stop()
	s.write(300, 310)
	s.hears("trying again")
	for _, to := range []string{".2", ".1"} {
		check(os.Rename(s.log, s.log+to))
		s.append("")
		if to == ".2" {
			s.write(310, 320)
		}
	}
	s.write(320, 330)
	s.Restart()
	s.hasInOrder(330)
}

// deaf passes requests on, and stops the monitor before it hears that a batch was stored.
type deaf struct{ stop func() }

func (d deaf) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err != nil || r.ContentLength < 100 {
		return reply, err
	}
	check(reply.Body.Close())
	d.stop()
	return nil, context.Canceled
}

func TestAMonitorThatDiesBeforeTheReplyRepeatsNothing(t *testing.T) {
	s := newScene(t)
	s.write(0, 10)
	ctx, stop := context.WithCancel(t.Context())
	check(s.run(ctx, client.New(s.Operator.URL(), s.token, client.WithHTTPClient(&http.Client{Transport: deaf{stop}}))))
	s.hasInOrder(10)
	s.write(10, 20)
	defer s.start()()
	s.hasInOrder(20)
	if err := s.run(t.Context(), s.Client(s.token)); err == nil || !strings.Contains(err.Error(), "another monitor is running") {
		t.Errorf("a second monitor got %v", err)
	}
}

func TestOddLinesHoldNothingUp(t *testing.T) {
	s := newScene(t)
	now := time.Now()
	s.append(line(now, "/a?token=hunter2") + "junk\n" + strings.Repeat(line(now, "/"+strings.Repeat("<", 5000)), 60) +
		strings.Replace(line(now.Add(time.Hour), `/\x00\xFF`), "- -", `- \x00\xFF`+strings.Repeat("é", 300), 1))
	defer s.start()()
	s.hears("access.log:2: it is in no known format")
	s.hears("ahead of the server's clock")
	items := s.recorded(62)
	if got := items[0].What + " " + items[len(items)-1].What; got != "GET /a?token=[masked] GET /%00%FF" || len(items) != 62 {
		t.Errorf("%d items: %s", len(items), got)
	}
}

func TestAFileOfAnotherKindIsRefused(t *testing.T) {
	s := newScene(t)
	s.append("hello\n")
	for range 2 {
		if err := s.run(t.Context(), s.Client(s.token)); err == nil || !strings.Contains(err.Error(), "not an access log") {
			t.Errorf("got %v", err)
		}
	}
}
